//! Files as editors save them give the same results as clean ones.

use cyclade_tests::{Desk, workspace};

/// `text`, saved in each way.
fn savings(text: &str) -> [(&'static str, Vec<u8>); 7] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    [
        ("a byte-order mark", format!("\u{feff}{text}").into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("UTF-16", wide(u16::to_le_bytes)),
        ("big-endian UTF-16", wide(u16::to_be_bytes)),
        ("no last line break", text.trim_end().into()),
        (
            "spaces for tabs and at the ends of lines",
            text.replace('\t', "    ").replace('\n', " \n").into(),
        ),
        ("empty lines", format!("\n\n{text}\n\n").into()),
    ]
}

/// Checks that `line` prints the same however the file `name` is saved.
fn assert_alike(desk: &Desk, name: &str, line: &str) {
    let printed = || {
        let outcome = desk.succeed(line);
        (outcome.stdout, outcome.stderr)
    };
    let (text, expected) = (desk.read(name), printed());
    for (way, bytes) in savings(&text) {
        desk.write(name, bytes);
        assert_eq!(printed(), expected, "{name} with {way}");
    }
    desk.write(name, text);
}

#[test]
fn assembly() {
    for (options, example) in [
        ("--cpu 21164 --max-instructions 1e7", "alpha/hello.s"),
        ("--cpu 68020", "m68k/offset.s"),
        ("--cpu a1200 --call sample", "m68k/checksum.asm"),
        ("--cpu spu", "spu/double-buffer.s"),
        ("--cpu x60", "riscv/dot.s"),
    ] {
        let text = std::fs::read_to_string(workspace::path("examples").join(example)).unwrap();
        assert_alike(
            &Desk::with(&[(example, &text)]),
            example,
            &format!("run {options} {example}"),
        );
    }
}

#[test]
fn c_and_its_headers() {
    let header = "// Größe\n#define SQUARE(x) \\\n\t((x) * \\\n\t(x))\n";
    let source = "#include <stdio.h>\n#include \"square.h\"\nint main(void) {\n\treturn printf(\"é%d\", SQUARE(7)) < 0;\n}\n";
    let desk = Desk::with(&[("square.h", header), ("square.c", source)]);
    assert_eq!(desk.succeed("run --cpu x60 square.c").text(), "é49");
    desk.write("SQUARE.C", source.replace("\treturn ", "\u{a0}return\u{a0}"));
    assert_eq!(desk.succeed("run --cpu x60 SQUARE.C").text(), "é49");
    for name in ["square.c", "square.h"] {
        assert_alike(&desk, name, "run --cpu x60 square.c");
    }
}

#[test]
fn processor_files_and_profiles() {
    let processor = "# Größer\nbase = \"21164\"\n[dcache]\n\tsize = 32768\n";
    let desk = Desk::with(&[("big.toml", processor), ("empty.c", "int main(void) { return 0; }")]);
    assert_alike(&desk, "big.toml", "cpus big.toml");
    desk.succeed("run --cpu big.toml --profile profile.json empty.c");
    assert_alike(&desk, "profile.json", "report profile.json");
}

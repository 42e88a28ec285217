//! try TARGET [OPTION]… FILE…: writes each file's assembly to stdout, or with `-o DIR` to DIR/NAME.s.
use cyclade_compiler::{Options, ir::Type, passes::Level, target::Target, targets};
use std::path::Path;

fn main() {
    let mut arguments = std::env::args().skip(1);
    let is_finite = std::env::args().any(|argument| argument == "-ffinite-math-only");
    let (target, own): (Box<dyn Target>, _) = match &*arguments.next().unwrap() {
        "21164" => (Box::new(targets::Alpha::new(false, is_finite)), "alpha"),
        "21164a" => (Box::new(targets::Alpha::new(true, is_finite)), "alpha"),
        "68020" => (Box::new(targets::M68k::new()), "m68k"),
        "spu" => (Box::new(targets::Spu::new(false)), "spu"),
        "x60" => (Box::new(targets::RiscV::new(Type::I64, 256)), "riscv"),
        "rv32" => (Box::new(targets::RiscV::new(Type::I32, 256)), "riscv"),
        other => panic!("{other}"),
    };
    let (mut options, mut only, mut directory, mut status) = (Options::default(), false, None, 0);
    options.level = Level::Speed;
    options.reading.read_file = |path, _| std::fs::read(path);
    let runtime = std::env::current_exe().unwrap();
    let runtime = runtime.ancestors().nth(4).unwrap().join("runtime");
    options.reading.include_directories =
        vec![runtime.join("targets").join(own).join("include"), runtime.join("include")];
    while let Some(argument) = arguments.next() {
        match (&argument[..2], &argument[2..]) {
            ("-O", "0") => options.level = Level::None,
            ("-O", "1") => options.level = Level::Some,
            ("-O", "s") => options.level = Level::Size,
            ("-O", "2") => options.level = Level::Speed,
            ("-O", _) => options.level = Level::Most,
            ("-E", _) => only = true,
            ("-g", _) => options.debug_lines = true,
            ("-o", _) => directory = arguments.next(),
            ("-D", name) => options.reading.macros.push(name.into()),
            ("-I", name) => options.reading.include_directories.push(name.into()),
            ("-d", name) => options.dump_after.push(name[4..].into()),
            ("-f", "finite-math-only") | ("-w", _) => {}
            ("-f", "wrapv" | "no-strict-overflow") => options.reading.wraps = true,
            ("-f", "signed-char") => options.reading.is_char_signed = Some(true),
            ("-f", "gnu89-inline") => options.reading.has_gnu89_inline = true,
            ("-f", "no-strict-aliasing") => options.reading.has_strict_aliasing = false,
            ("-f", name) => options
                .switches
                .push((name.trim_start_matches("no-").into(), !name.starts_with("no-"))),
            _ => {
                let bytes = std::fs::read(&argument).unwrap();
                let source = cyclade_assembler::Source::decode(&argument, &bytes);
                let run =
                    if only { cyclade_compiler::preprocess } else { cyclade_compiler::compile };
                let attempt = std::panic::AssertUnwindSafe(|| run(source, &*target, &options));
                match std::panic::catch_unwind(attempt) {
                    Ok(Ok(output)) => {
                        eprint!("{}", output.dumps);
                        let name = Path::new(&argument).with_extension("s");
                        match &directory {
                            Some(directory) => {
                                let path = Path::new(directory).join(name.file_name().unwrap());
                                std::fs::write(path, output.text).unwrap()
                            }
                            None => print!("{}", output.text),
                        }
                    }
                    Ok(Err(errors)) => {
                        eprint!("{errors}");
                        status = 1
                    }
                    Err(_) => {
                        eprintln!("PANIC in {argument}");
                        status = 101
                    }
                }
            }
        }
    }
    std::process::exit(status);
}

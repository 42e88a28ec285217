//! Slips on the command line and in sources, which must lose nothing and be explained.

use crate::assert_mentions;
use cyclade_tests::Desk;

const MAIN: &str = "#include \"n.h\"\nint main(void) { return N; }\n";

#[test]
fn no_output_replaces_what_is_included_linked_or_given_to_the_guest() {
    let files =
        [("k.c", MAIN), ("n.h", "#define N 0\n"), ("k.s", ".incbin \"data\"\n"), ("data", "1234")];
    let desk = Desk::with(&files);
    for line in [
        "cc --cpu=x60 -o n.h k.c",
        "as --cpu=x60 -c -o data k.s",
        "run --cpu=x60 --json n.h k.c",
        "run --cpu=x60 --json data k.c data",
        "compare --cpu=x60 --json data k.c k.c -- data",
        "compare --cpu=x60 --json data k.c 'k.c data'",
    ] {
        desk.refuse(line, "it is an input");
    }
    assert_eq!(files.map(|(name, _)| desk.read(name)), files.map(|(_, text)| text));

    let absolute = desk.path("new").display().to_string();
    desk.refuse(&format!("run --cpu=x60 --json new --csv {absolute} k.c"), "two outputs");
    desk.refuse("run --cpu=x60 --json - --csv - k.c", "two outputs");
}

#[test]
fn options_and_sources_after_the_program_are_explained() {
    let desk = Desk::with(&[("k.c", "int f(void); int main(void) { return f(); }")]);
    for line in ["run k.c --cpu spu", "run --cpu spu k.c f.c"] {
        assert_mentions(&desk.expect(125, line).stderr, &["its own arguments"]);
    }
    let message = desk.expect(2, "cc --cpu spu -MD k.c").stderr;
    assert!(message.contains("'-M'") && !message.contains("as a value"), "{message}");
}

#[test]
fn a_failed_link_shows_the_warning_that_explains_it() {
    let desk = Desk::with(&[("k.c", "int main(void) { return prinft(\"\"); }")]);
    assert_mentions(&desk.expect(125, "cc --cpu spu k.c").stderr, &["`prinft` is not declared"]);
}

#[test]
fn undeclared_functions_of_the_library_have_their_own_types() {
    let source = "main() { int power; char text[4] = \"a\"; return sqrt(16) + fabs(-2.5) \
        + hypotf(3, 4) + frexp(8, &power) + lround(2.5) + (strcat(text, \"b\")[1] == 'b'); }";
    let desk = Desk::with(&[("k.c", source)]);
    for cpu in ["21164", "68020", "spu", "x60"] {
        desk.expect(16, &format!("run --cpu {cpu} k.c"));
    }
}

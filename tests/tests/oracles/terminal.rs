//! What a real terminal is shown.

use anyhow::Result;
use cyclade_tests::process::{run, tool};
use cyclade_tests::{Product, workspace};

/// What `cyclade WORDS` writes to a terminal of so many columns, with the shell's `variables`.
fn shown(columns: u16, variables: &str, words: &str) -> Result<String> {
    let cyclade = Product::under_test().command().get_program().display().to_string();
    let line = format!("stty cols {columns} rows 50; TERM=xterm {variables} {cyclade} {words}");
    let mut script = tool("script", "bsdutils")?;
    script.current_dir(workspace::path("examples")).env_remove("NO_COLOR").env("SHELL", "/bin/sh");
    Ok(run(script.args(["--quiet", "--command", &line, "/dev/null"]))?.text())
}

#[test]
fn a_narrow_terminal_gets_every_word_within_its_width() -> Result<()> {
    for words in [
        "run --show loops,code,timeline alpha/hello",
        "compare -q --fail-above=-1% alpha/hello alpha/hello",
        "bench --cpu 68020 -e nop",
        "cpus",
        "cpus x60",
    ] {
        let (wide, narrow) = (shown(500, "", words)?, shown(60, "", words)?);
        let widest = |text: &str| text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        assert!(widest(&wide) > 60 && widest(&narrow) <= 60, "{narrow}");
        assert_eq!(wide.replace(char::is_whitespace, ""), narrow.replace(char::is_whitespace, ""));
    }
    Ok(())
}

#[test]
fn no_color_takes_the_colour_away() -> Result<()> {
    for words in ["--help", "run --help", "run --no-such-option"] {
        assert!(shown(80, "", words)?.contains('\x1b'), "{words}");
        assert!(!shown(80, "NO_COLOR=1", words)?.contains('\x1b'), "{words}");
    }
    Ok(())
}

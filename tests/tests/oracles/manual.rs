//! Every command in the manual and in `--help` runs, and prints what the manual shows.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cyclade_tests::process::{succeed, tool};
use cyclade_tests::{Product, workspace};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex_lite::Regex;
use tempfile::TempDir;

/// Stands in for what cannot run inside a test.
const PRELUDE: &str = r#"
# `cargo xtask install` tries the builds, and xtask's own test parses its commands.
cargo() { if [[ $1 == run ]]; then shift 5; cyclade "$@"; fi; }
# The packages are among those that have been installed.
apt-get() { shift; dpkg --status "$@" >/dev/null; }
"#;

/// Commands for one shell, and the lines that they must print, in order.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Example {
    script: String,
    shown: Vec<String>,
}

/// The example in a piece of code, unless that is a synopsis, a source or output.
fn example(code: &str) -> Option<Example> {
    let command = r"^(\$ )?(cyclade \w+ |cyclade cpus$|cargo |apt-get |cmake |parallel |[A-Z]=)";
    let synopsis = Regex::new(r"\[[A-Z-]|\b(NAME|FILE|DIR|OPTIONS)\b").unwrap();
    let first = code.lines().next()?;
    if !Regex::new(command).unwrap().is_match(first) || synopsis.is_match(first) {
        return None;
    }
    let Some(script) = first.strip_prefix("$ ") else {
        return Some(Example { script: code.into(), shown: Vec::new() });
    };
    let shown = code.lines().skip(1).map(str::trim).filter(|line| !["", "..."].contains(line));
    Some(Example { script: script.into(), shown: shown.map(String::from).collect() })
}

/// The blocks and spans of code in a page.
fn code_in(page: &str) -> Vec<String> {
    let (mut pieces, mut block) = (Vec::new(), None);
    for event in Parser::new(page) {
        match event {
            Event::Code(span) => pieces.push(span.into()),
            Event::Start(Tag::CodeBlock(_)) => block = Some(String::new()),
            Event::Text(text) => block.iter_mut().for_each(|block| *block += &text),
            Event::End(TagEnd::CodeBlock) => pieces.extend(block.take()),
            _ => {}
        }
    }
    pieces
}

fn pages() -> Result<Vec<PathBuf>> {
    let mut pages = workspace::files(&workspace::path("docs"), &["md"])?;
    pages.push(workspace::path("README.md"));
    Ok(pages)
}

/// The examples of each command's help, which must have some.
fn help_examples() -> Result<Vec<Example>> {
    let help = |words: &[&str]| succeed(Product::under_test().command().arg("help").args(words));
    let overview = help(&[])?.text();
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut texts = vec![overview.clone()];
    for name in names.filter(|name| !["", "help"].contains(name)) {
        texts.push(help(&[name])?.text());
    }
    ensure!(texts.len() > 10, "the overview lists too few commands:\n{overview}");
    let script = |text: &String| {
        let examples = text.split_once("Examples:\n").with_context(|| text.clone())?.1;
        let script = examples.split("\n\n").next().unwrap_or(examples).into();
        Ok(Example { script, shown: Vec::new() })
    };
    texts.iter().map(script).collect()
}

/// A directory with the files that the manual names, and `cyclade` in its `bin`.
struct Home(TempDir);

impl Home {
    fn copy_of(original: &Path) -> Result<Self> {
        let home = Self(TempDir::new()?);
        succeed(tool("cp", "coreutils")?.arg("-a").arg(original.join(".")).arg(home.0.path()))?;
        Ok(home)
    }

    fn prepared() -> Result<Self> {
        let home = Self::copy_of(&workspace::path("tests/programs/manual"))?;
        let bin = home.0.path().join("bin");
        fs::create_dir(&bin)?;
        symlink(Product::under_test().command().get_program(), bin.join("cyclade"))?;
        succeed(home.shell(". prepare.sh")?.arg("prepare").arg(workspace::path("")))?;
        Ok(home)
    }

    fn shell(&self, script: &str) -> Result<Command> {
        let (home, mut bash) = (self.0.path(), tool("bash", "bash")?);
        let path = format!("{}/bin:{}", home.display(), std::env::var("PATH")?);
        bash.current_dir(home).env("HOME", home).env("PATH", path);
        bash.args(["-eo", "pipefail", "-c", &format!("{PRELUDE}{script}")]);
        Ok(bash)
    }
}

impl Example {
    /// The commands, with a session in gdb made one that needs no person.
    fn unattended(&self) -> String {
        let typed = self.shown.iter().filter_map(|line| line.strip_prefix("(gdb) "));
        let typed = String::from_iter(typed.map(|line| format!(" -ex '{line}'")));
        match self.shown.iter().find_map(|line| line.strip_prefix("$ ")) {
            // Cyclade speaks once it listens, and gdb connects only to that port.
            Some(gdb) => format!(
                "{} 2>said &\nuntil [[ -s said ]]; do sleep 0.1; done\ncat said\ngrep -q waiting said\n\
                 {gdb} -batch{typed} -ex continue\nwait $!",
                self.script
            ),
            None => self.script.clone(),
        }
    }

    fn check(&self, prepared: &Home) -> Result<()> {
        let home = Home::copy_of(prepared.0.path())?;
        let output =
            succeed(&mut home.shell(&format!("exec 2>&1\n{}", self.unattended()))?)?.text();
        let mut printed = output.lines().map(str::trim);
        let is_typed = |line: &&String| line.starts_with("$ ") || line.starts_with("(gdb) ");
        for line in self.shown.iter().filter(|line| !is_typed(line)) {
            ensure!(printed.any(|it| it == line), "{}\nlacks {line:?}:\n{output}", self.script);
        }
        Ok(())
    }
}

#[test]
fn every_command_runs_as_shown() -> Result<()> {
    let mut examples = BTreeSet::from_iter(help_examples()?);
    // The test `experiments` runs that page's commands.
    for page in pages()?.iter().filter(|page| !page.ends_with("experiments.md")) {
        for code in code_in(&fs::read_to_string(page)?) {
            examples.extend(example(&code));
        }
    }
    assert!(examples.len() > 50, "only {} examples were found", examples.len());
    let home = Home::prepared()?;
    let failures = examples.iter().filter_map(|example| example.check(&home).err());
    let failures: Vec<_> = failures.map(|error| format!("{error:#}")).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    Ok(())
}

#[test]
fn every_link_leads_somewhere() -> Result<()> {
    let anchor = |line: &str| {
        let title = line.strip_prefix('#')?.trim_start_matches(['#', ' ']).to_lowercase();
        Some(title.replace(' ', "-").replace(|it: char| !it.is_alphanumeric() && it != '-', ""))
    };
    for page in pages()? {
        for event in Parser::new(&fs::read_to_string(&page)?) {
            let Event::Start(Tag::Link { dest_url: link, .. }) = event else { continue };
            let (file, wanted) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor = |text: String| text.lines().filter_map(anchor).any(|it| it == wanted);
            let is_sound = link.contains("://")
                || target.exists()
                    && (wanted.is_empty() || has_anchor(fs::read_to_string(target)?));
            assert!(is_sound, "{}: {link}", page.display());
        }
    }
    Ok(())
}

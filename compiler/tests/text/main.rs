//! The text tests: each C file under `cases` says how to compile it and what the result holds.
//!
//! | Line | Meaning |
//! |---|---|
//! | `// run: TARGET OPTION…` | Compiles the file. The lines up to the next `run` are about the assembly, or with `-dump=PASS` about the function after the last run of that pass. |
//! | `// in: NAME` | What follows is about that function alone, from its start |
//! | `// check: PATTERN` | A later line matches the regular expression |
//! | `// next: PATTERN` | The very next line does |
//! | `// not: PATTERN` | No line does, between the `check`s on either side |
//! | `// count: N PATTERN` | Exactly that many lines of the function do |
//!
//! Runs of white space in the text are one space. `CASE=word cargo test` runs the files whose paths
//! hold that word.

#[path = "../../../runtime/build/processors.rs"]
mod processors;

mod manual;

use cyclade_assembler::Source;
use cyclade_compiler::Options;
use cyclade_compiler::passes::Level;
use regex_lite::Regex;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The lines of the assembly or of the dump that a `run` line asks for.
fn compile(path: &Path, text: &str, command: &str) -> Result<Vec<String>, String> {
    let mut words = command.split_whitespace();
    let is_finite = command.contains("-ffinite-math-only");
    let name = words.next().unwrap_or("");
    let processors::Processor { target, model, family } =
        processors::named(name, is_finite, 256).ok_or(format!("no target is called `{name}`"))?;
    let mut options =
        Options { level: Level::Speed, verifies: true, model: Some(model), ..Options::default() };
    let runtime = root().join("../runtime");
    options.reading.read_file = |path, _| std::fs::read(path);
    options.reading.include_directories =
        vec![runtime.join("targets").join(family).join("include"), runtime.join("include")];
    words.try_for_each(|word| apply(word, &mut options))?;
    let source = Source::decode(path.to_string_lossy(), text.as_bytes());
    let output =
        cyclade_compiler::compile(source, &*target, &options).map_err(|e| e.to_string())?;
    let text = if options.dump_after.is_empty() { output.text } else { output.dumps };
    Ok(text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect())
}

fn apply(option: &str, options: &mut Options) -> Result<(), String> {
    match option.split_at(2) {
        ("-O", level) => options.set_level(level),
        ("-f", feature) => options.set_feature(feature),
        ("-D", name) => {
            options.reading.macros.push(name.into());
            Ok(())
        }
        _ => options.add_dump(option.trim_start_matches("-dump=")),
    }
    .map_err(|error| error.to_string())
}

/// The lines of one function, the last time that it appears.
fn function<'a>(lines: &'a [String], name: &str) -> Result<&'a [String], String> {
    let (labels, heading) =
        ([format!("{name}:"), format!("code {name}")], format!("function @{name}("));
    let start = lines.iter().rposition(|line| labels.contains(line) || line.starts_with(&heading));
    let rest = &lines[start.ok_or(format!("there is no function `{name}`"))? + 1..];
    let end = rest.iter().position(|line| line.starts_with("; after") || line.starts_with(".size"));
    Ok(&rest[..end.unwrap_or(rest.len())])
}

/// Checks the directives of one run.
fn check(all: &[String], directives: &[(&str, &str)]) -> Result<(), String> {
    let (mut lines, mut next, mut banned) = (all, 0, Vec::<Regex>::new());
    for &(kind, argument) in directives.iter().chain(&[("in", "")]) {
        let pattern = |text| Regex::new(text).map_err(|error| format!("`{text}`: {error}"));
        let fail = |why: String| format!("{why} in\n    {}", lines.join("\n    "));
        let end = match kind {
            "in" => lines.len(),
            "not" => {
                banned.push(pattern(argument)?);
                continue;
            }
            "count" => {
                let (wanted, text) = argument.split_once(' ').unwrap_or_default();
                let pattern = pattern(text)?;
                let found = lines.iter().filter(|line| pattern.is_match(line)).count();
                if wanted.parse() != Ok(found) {
                    return Err(fail(format!("`{text}` is found {found} times, not {wanted},")));
                }
                continue;
            }
            _ => {
                let (pattern, reach) =
                    (pattern(argument)?, if kind == "next" { 1 } else { all.len() });
                let found =
                    lines[next..].iter().take(reach).position(|line| pattern.is_match(line));
                next + found.ok_or_else(|| fail(format!("`{kind}: {argument}` fails")))?
            }
        };
        let is_found = |pattern: &Regex| lines[next..end].iter().any(|line| pattern.is_match(line));
        if let Some(pattern) = banned.drain(..).find(is_found) {
            return Err(fail(format!("`not: {pattern}` fails")));
        }
        next = end + 1;
        if kind == "in" && !argument.is_empty() {
            (lines, next) = (function(all, argument)?, 0);
        }
    }
    Ok(())
}

fn failures(path: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(path).unwrap();
    let directives: Vec<_> = (text.lines())
        .filter_map(|line| line.trim().strip_prefix("// ")?.split_once(": "))
        .filter(|(kind, _)| ["run", "in", "check", "next", "not", "count"].contains(kind))
        .collect();
    assert!(matches!(directives[..], [("run", _), _, ..]), "{} checks nothing", path.display());
    let failure = |run: &[(&str, &str)]| {
        let why =
            compile(path, &text, run[0].1).and_then(|lines| check(&lines, &run[1..])).err()?;
        Some(format!("{} ({}): {why}", path.display(), run[0].1))
    };
    directives.chunk_by(|_, (kind, _)| *kind != "run").filter_map(failure).collect()
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

#[test]
fn every_case_holds() {
    let word = std::env::var("CASE").unwrap_or_default();
    let mut paths = files(root().join("tests/text/cases"));
    paths.retain(|path| path.to_string_lossy().contains(&word));
    assert!(!paths.is_empty(), "no case is called `{word}`");
    let failures: Vec<_> = paths.iter().flat_map(|path| failures(path)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn a_wrong_expectation_fails() {
    let lines = ["f:", "add", "load", "add", ".size f", "g:", "store"].map(String::from);
    let holds = |directives: &[_]| check(&lines, directives).is_ok();
    assert!(holds(&[("in", "f"), ("check", "add"), ("next", "load"), ("not", "store")]));
    assert!(!holds(&[("in", "f"), ("check", "store")]));
    assert!(!holds(&[("in", "f"), ("next", "load")]));
    assert!(!holds(&[("check", "load"), ("not", "store")]));
    assert!(!holds(&[("not", "add"), ("check", "load")]));
    assert!(!holds(&[("count", "1 add")]));
    assert!(!holds(&[("in", "h")]));
}

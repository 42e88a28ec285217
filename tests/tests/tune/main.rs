//! `cyclade tune`.

mod assembly;
mod command;
mod options;

use cyclade_tests::{Desk, workspace};
use serde_json::Value;

/// A desk with one of the examples on it, under its base name.
fn example(path: &str) -> Desk {
    let text = std::fs::read_to_string(workspace::path("examples").join(path)).unwrap();
    Desk::with(&[(path.rsplit('/').next().unwrap(), &text)])
}

fn json(desk: &Desk, verb: &str, words: &str) -> Value {
    desk.succeed(&format!("{verb} --json record.json {words}"));
    serde_json::from_str(&desk.read("record.json")).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// The record of a search, whose gains have been added up.
fn tune(desk: &Desk, words: &str) -> Value {
    let record = json(desk, "tune", words);
    let saved: f64 =
        record["gains"].as_array().unwrap().iter().map(|it| number(&it["saved"])).sum();
    let whole = number(&record["baseline"]["cycles"]) - number(&record["winner"]["cycles"]);
    assert!((saved - whole).abs() < 1e-6 && whole >= 0.0, "{record:#}");
    record
}

/// Checks that the record's command takes the winner's cycles.
fn reproduce(desk: &Desk, record: &Value) {
    let command = record["command"].as_str().unwrap().strip_prefix("cyclade ").unwrap();
    let (verb, words) = command.split_once(' ').unwrap();
    let key = if verb == "run" { "cycles" } else { "cycles_per_iteration" };
    assert_eq!(number(&json(desk, verb, words)[key]), number(&record["winner"]["cycles"]));
}

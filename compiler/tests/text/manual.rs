//! Keeps the tables of docs/optimiser.md in step with the compiler's. `UPDATE_MANUAL=1` rewrites them.

use cyclade_compiler::passes::{self, NUMBERS, Need, PASSES, Pass};
use cyclade_compiler::target::Families;

fn targets(families: Families) -> String {
    let names = [
        (Families::ALPHA, "Alpha"),
        (Families::M68K, "68020"),
        (Families::RISCV, "RISC-V"),
        (Families::SPU, "SPU"),
    ];
    let own = Vec::from_iter(
        names.iter().filter(|(family, _)| families.contains(*family)).map(|&(_, name)| name),
    );
    if own.len() == names.len() { "All".into() } else { own.join(", ") }
}

fn sentence(description: &str) -> String {
    description[..1].to_uppercase() + &description[1..]
}

/// A row for each pass, in the order in which they first run.
fn pass_table(list: Vec<&Pass>) -> String {
    let mut table = String::from(
        "| Pass | Runs | Targets | What it does | GCC's names |\n|---|---|---|---|---|\n",
    );
    for (position, pass) in list.iter().enumerate() {
        if list[..position].iter().any(|earlier| earlier.name == pass.name) {
            continue;
        }
        let level = match pass.need {
            Need::Always => "always",
            Need::OnRequest => "asked",
            Need::From(level) => ["`-O0`", "`-O1`", "`-Os`", "`-O2`", "`-O3`"][level as usize],
        };
        let families =
            list.iter().filter(|other| other.name == pass.name).map(|other| other.families);
        let aliases =
            Vec::from_iter(pass.aliases.iter().map(|alias| format!("`{alias}`"))).join(", ");
        let (name, targets, what) =
            (pass.name, targets(families.collect()), sentence(pass.description));
        table += &format!("| `{name}` | {level} | {targets} | {what} | {aliases} |\n");
    }
    table
}

fn number_table() -> String {
    let row = |number: &passes::Number| {
        let (name, least, most) = (number.name, number.range.start(), number.range.end());
        let kind = if number.is_power_of_two { ", a power of two" } else { "" };
        let (targets, what) = (targets(number.families), sentence(number.description));
        format!("| `-f{name}=N` | {least} to {most}{kind} | {targets} | {what} |\n")
    };
    NUMBERS.iter().map(row).fold(
        "| Option | N | Targets | What it says |\n|---|---|---|---|\n".into(),
        |table, row| table + &row,
    )
}

#[test]
fn the_manual_lists_every_pass() {
    let path = super::root().join("../docs/optimiser.md");
    let manual = std::fs::read_to_string(&path).unwrap();
    let mut wanted = manual.clone();
    for (heading, table) in [
        ("### The SSA form", pass_table(passes::all().take(PASSES.len()).collect())),
        ("### Machine code", pass_table(passes::all().skip(PASSES.len()).collect())),
        ("## Numbers", number_table()),
    ] {
        let section = wanted.find(heading).unwrap();
        let start = section + wanted[section..].find('|').unwrap();
        let end = start + wanted[start..].find("\n\n").unwrap();
        wanted.replace_range(start..=end, &table);
    }
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        return std::fs::write(path, wanted).unwrap();
    }
    let differing = manual.lines().zip(wanted.lines()).find(|(own, wanted)| own != wanted);
    assert!(
        manual == wanted,
        "docs/optimiser.md differs at {differing:#?}; UPDATE_MANUAL=1 rewrites it"
    );
}

//! Saved profiles and processor files.

use super::{assert_printable, harmless, on_both_engines};
use crate::case::{Case, FAMILIES};
use anyhow::Result;
use cyclade::assembler::Source;
use cyclade::report::{Export, Length, Shown, View};
use cyclade::{
    Compare, Contender, Cpu, CpuChoice, Depth, Measure, Program, Recipe, Run, Variant, Window,
    WindowStart,
};
use cyclade_tests::workspace;
use std::path::Path;
use std::sync::LazyLock;

/// A program for each of [`FAMILIES`], with calls, misses, vectors and floating point.
static PROGRAMS: LazyLock<[Program; 4]> = LazyLock::new(|| {
    FAMILIES.map(|cpu| {
        let cpu = CpuChoice { name: Some(cpu.into()), settings: Vec::new() };
        let path = workspace::path("fuzz/src/fuzzers/workload.c");
        Recipe { path, cpu, ..Recipe::default() }.prepare().expect("it compiles").program
    })
});

pub fn profiles() -> Result<Vec<Case>> {
    let window = Some(Window { start: WindowStart::Instruction(60), length: 20 });
    let measure = Measure { depth: Depth::Sources, stacks: true, window, ..Measure::default() };
    let mut cases =
        vec![Case::read(&workspace::path("tests/tests/profile/schema1.json"), "21164")?];
    for (cpu, program) in FAMILIES.iter().zip(&*PROGRAMS) {
        let run = Run { measure: measure.clone(), ..harmless(program.clone(), 150) };
        cases.push(Case::new(cpu, "json", run.execute()?.record.to_json()));
    }
    Ok(cases)
}

/// Shows a profile in every way, and compares it with a sound one.
pub fn show(case: &Case, path: &Path) -> Result<()> {
    static SOUND: LazyLock<Vec<Case>> =
        LazyLock::new(|| profiles().expect("they were made before"));
    let record = cyclade::read_record(path)?;
    let sound = SOUND.iter().rfind(|sound| sound.cpu == case.cpu).unwrap_or(case);
    let sound = cyclade::Record::from_json(str::from_utf8(&sound.bytes)?)?;
    let mut variants = [sound, record.clone()]
        .map(|it| Variant { label: "saved".into(), contender: Contender::Saved(it.into()) });
    case.options().shuffle(&mut variants);
    let comparison = Compare::new(variants.into()).execute()?;
    assert_printable(&comparison);
    let _ = (comparison.to_json(), comparison.to_html(&Default::default()));

    let (profiled, length) = (record.profiled()?, Length::Brief);
    let selection = &profiled.all();
    for (view, ..) in View::ALL {
        assert_printable(Shown { selection, view, length });
    }
    assert!(selection.to_html(length).ends_with("</html>\n"));
    let exports = [Export::Callgrind, Export::Folded, Export::Konata, Export::Csv];
    exports.into_iter().try_for_each(|format| Ok(profiled.export(format).map(drop)?))
}

pub fn processors() -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for cpu in Cpu::all() {
        let rows = cpu.parameters().iter().map(|it| format!("{} = {}\n", it.key, it.value));
        let bare = format!("base = {:?}\n{}", cpu.name(), String::from_iter(rows));
        cases.extend([cpu.to_toml(), bare].map(|text| Case::new(cpu.name(), "toml", text)));
    }
    Ok(cases)
}

/// Runs a program on whatever processor a file describes.
pub fn model(case: &Case, path: &Path) -> Result<()> {
    let cpu = Cpu::from_file(path, &case.processor()?)?;
    let run = |program: &Program| {
        on_both_engines(|| Run { cpu: Some(cpu.clone()), ..harmless(program.clone(), 20_000) })
    };
    // All but one are refused, as programs for another family.
    PROGRAMS.iter().map(run).reduce(Result::or).expect("there are programs")?;
    let (record, _) = cyclade::bench(&cpu, &Source::new("snippet", "\tnop"), &Default::default())?;
    assert_printable(record);
    Ok(())
}

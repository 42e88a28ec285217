//! A comparison, for a terminal of 100 columns.

use super::change::growth;
use super::{
    Change, Check, CodeRow, CodeSide, Comparison, Contrast, Edit, Lead, SideBySide, Verdict,
};
use crate::columns::{Overflow, Row, columns, columns_and_notes};
use crate::names::Title;
use crate::text::{Mean, clipped, duration};
use crate::{Grouped, Printable, Record};
use std::fmt::{self, Display, Formatter};

/// What starts a line that must not be overlooked.
pub(super) const ALARM: &str = "!!";
/// With more variants than this, only the fastest of those after the first is explained.
const EXPLAINED_VARIANTS: usize = 4;
const LISTED_CHANGES: usize = 8;
const LISTED_MISMATCHES: usize = 4;
const LISTINGS: usize = 3;
/// A function's code is listed if its change is at least the greatest divided by this.
const MINOR_FACTOR: i64 = 20;

/// A ratio of times as the words between two variants' names.
pub(super) fn pace(ratio: f64) -> String {
    let (factor, word) = if ratio < 1.0 { (1.0 / ratio, "faster") } else { (ratio, "slower") };
    match factor {
        1.0 => "takes the same time as".to_owned(),
        ..1.0005 => format!("is less than 0.05% {word} than"),
        ..1.1 => format!("is {factor:.3}x {word} than"),
        _ => format!("is {factor:.2}x {word} than"),
    }
}

/// A ratio as a change in per cent.
pub(crate) fn growth_percent(ratio: Option<f64>) -> String {
    let ratio = ratio.filter(|ratio| ratio.is_finite());
    ratio.map_or_else(|| "-".to_owned(), |ratio| format!("{:+.2}%", 100.0 * (ratio - 1.0)))
}

pub(super) fn notes(f: &mut Formatter<'_>, notes: &[String]) -> fmt::Result {
    notes.iter().enumerate().try_for_each(|(index, note)| {
        writeln!(f, "{}{}", if index == 0 { "\n" } else { "" }, Printable(note))
    })
}

pub(crate) fn signed(number: i64) -> String {
    let sign = ["-", "", "+"][(number.signum() + 1) as usize];
    format!("{sign}{}", Grouped(number.unsigned_abs()))
}

impl Change {
    fn title(&self) -> String {
        match &self.renamed {
            Some(renamed) => format!("{} -> {}", Title(&self.name, 24), Title(renamed, 24)),
            None => Title(&self.name, 48).to_string(),
        }
    }
}

impl Comparison {
    pub(crate) fn fastest(&self) -> Option<&Contrast> {
        let time = |contrast: &Contrast| self.variants[contrast.variant].seconds();
        let is_broken = |contrast: &Contrast| contrast.verdict >= Verdict::Differs;
        let all = self.contrasts.iter();
        all.min_by(|a, b| is_broken(a).cmp(&is_broken(b)).then(time(a).total_cmp(&time(b))))
    }

    /// One sentence on the speed of a variant.
    pub fn headline(&self, contrast: &Contrast) -> String {
        let (old, new) = (&self.variants[0], &self.variants[contrast.variant]);
        let (tag, cycles) = (Self::tag(contrast.variant), [old.cycles, new.cycles].map(Grouped));
        let figures = format!("{} cycles against {}", cycles[1], cycles[0]);
        match contrast.ratio {
            None => format!("{tag} cannot be ranked against A: {figures}"),
            Some(ratio) if old.run.clock_hz != new.run.clock_hz => {
                let [old, new] = [old, new].map(|record| duration(record.seconds()));
                format!("{tag} {} A: {new} against {old}, {figures}", pace(ratio))
            }
            Some(1.0) => format!("{tag} {} A: {} cycles", pace(1.0), cycles[0]),
            ratio @ Some(factor) => {
                format!("{tag} {} A: {figures} ({})", pace(factor), growth_percent(ratio))
            }
        }
    }

    /// What must not be overlooked: a failure, a difference in the results, or a missed threshold.
    /// Each may have several lines, and is safe to show in a terminal.
    pub fn alarms(&self) -> Vec<String> {
        let failures = self.variants.iter().enumerate().filter_map(|(variant, record)| {
            let tag = Self::tag(variant);
            Some(match (Verdict::of_run(record), &record.run.fault) {
                (Verdict::Passed, _) => return None,
                (Verdict::Unmeasured, _) => {
                    format!("NOTHING MEASURED: {tag} never reached that function or marker")
                }
                (_, Some(fault)) => format!("FAULT: {tag} died of {fault}"),
                _ => format!("UNFINISHED: {tag} was {}", record.run.exit),
            })
        });
        let late = self.contrasts.iter().filter_map(|contrast| {
            let pair = [&self.variants[0], &self.variants[contrast.variant]];
            let allowed = self.criteria.fail_above.filter(|_| {
                contrast.verdict <= Verdict::Differs && self.criteria.is_too_slow(pair)
            })?;
            let (tag, growth) = (Self::tag(contrast.variant), growth_percent(contrast.ratio));
            Some(format!("TOO SLOW: {tag} is at {growth}, and {allowed}% is allowed"))
        });
        let differences = self.contrasts.iter().flat_map(|contrast| self.differences(contrast));
        failures.chain(differences).chain(late).collect()
    }

    fn differences(&self, contrast: &Contrast) -> Vec<String> {
        let tag = Self::tag(contrast.variant);
        let all = contrast.agreement.mismatches.iter();
        let all = all.filter(|one| self.criteria.check == Check::Output || one.what == "exit");
        let mut alarms = Vec::from_iter(all.clone().take(LISTED_MISMATCHES).map(|one| {
            let line = one.line.map(|line| format!(", line {}", Grouped(line))).unwrap_or_default();
            let (what, [old, new]) = (Printable(&one.what), one.sides.each_ref().map(Printable));
            format!("OUTPUTS DIFFER: {what}{line}\n     A: {old}\n     {tag}: {new}")
        }));
        let more = all.count() - alarms.len();
        alarms.extend(
            (more > 0).then(|| format!("{tag} differs in {more} more, which --json lists")),
        );
        alarms
    }

    /// The description of a cause, from any variant that has a profile.
    pub fn cause_description(&self, contrast: &Contrast, key: &str) -> &str {
        let records = [contrast.variant, 0].map(|variant| &self.variants[variant]);
        let profiles = records.into_iter().filter_map(|record| record.profile.as_ref());
        let mut causes = profiles.flat_map(|details| &details.causes);
        causes.find(|cause| cause.key == key).map_or("", |cause| &cause.description)
    }

    fn lead(&self, f: &mut Formatter<'_>, contrast: &Contrast) -> fmt::Result {
        let Some(cause) = contrast.causes.first().filter(|cause| cause.growth() != 0) else {
            return Ok(());
        };
        let (name, cycles) = (Printable(&cause.name), signed(cause.growth()));
        write!(f, "  Cause that changed most: {name}, {cycles} cycles")?;
        match self.cause_description(contrast, &cause.name) {
            "" => writeln!(f),
            description => writeln!(f, " ({})", Printable(description)),
        }?;
        let Some(Lead { function, sides: [old, new], cycles, awaited, .. }) = &contrast.lead else {
            return Ok(());
        };
        let costlier = if cause.growth() > 0 { new } else { old };
        let text = costlier.iter().chain(old).chain(new).map(|side| &*side.text).next();
        let (text, function) = (clipped(text.unwrap_or_default(), 48), Title(function, 32));
        writeln!(f, "  Most of all at: {text}  in {function}, {} cycles", signed(growth(*cycles)))?;
        awaited.iter().try_for_each(|text| writeln!(f, "  Waiting for: {}", clipped(text, 48)))
    }

    fn overview(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let heads = ["", "cycles", "time", "", "instructions", "code bytes", "cpu", ""];
        let ratios = self.contrasts.iter().map(|contrast| growth_percent(contrast.ratio));
        let ratios = [String::new()].into_iter().chain(ratios);
        let variants = self.variants.iter().zip(&self.labels).zip(ratios).enumerate();
        let rows = variants.map(|(variant, ((record, label), ratio))| {
            [
                Self::tag(variant),
                Grouped(record.cycles).to_string(),
                duration(record.seconds()),
                ratio,
                Grouped(record.instructions).to_string(),
                record.code_bytes.map(|bytes| Grouped(bytes).to_string()).unwrap_or_default(),
                clipped(&record.run.cpu, 16),
                Printable(label).to_string(),
            ]
        });
        writeln!(f)?;
        columns(f, b"<>>>>><<", [heads.map(str::to_owned)].into_iter().chain(rows))?;
        self.variants.iter().enumerate().try_for_each(|(variant, record)| part(f, variant, record))
    }

    fn explanation(&self, f: &mut Formatter<'_>, contrast: &Contrast) -> fmt::Result {
        let tag = Self::tag(contrast.variant);
        let cause = |cause: &Change| {
            let description = self.cause_description(contrast, &cause.name);
            format!("{:<16} {}", clipped(&cause.name, 20), clipped(description, 60))
        };
        changes(f, "By cause", &tag, &contrast.causes, cause)?;
        changes(f, "By function", &tag, &contrast.functions, Change::title)?;
        let greatest = contrast.functions.first().map_or(0, |function| function.growth().abs());
        let is_major = |listing: &SideBySide| {
            greatest > 0 && listing.function.growth().abs() > greatest / MINOR_FACTOR
        };
        let listings = contrast.code.iter().take(LISTINGS).enumerate();
        listings
            .filter(|(index, listing)| *index == 0 || is_major(listing))
            .try_for_each(|(_, listing)| code(f, &tag, listing))
    }
}

/// Says what was measured in a variant, if not its whole run.
fn part(f: &mut Formatter<'_>, variant: usize, record: &Record) -> fmt::Result {
    let Some(part) = &record.part else { return Ok(()) };
    let ((what, unit), tag) = (part.subject(), Comparison::tag(variant));
    write!(f, "  {tag} measures {what}; {unit}: {}", Grouped(part.calls))?;
    part.first.iter().try_for_each(|&first| write!(f, ", first: {} cycles", Grouped(first)))?;
    part.warm.iter().try_for_each(|warm| write!(f, ", warm: {}", Mean(warm.cycles, warm.calls)))?;
    writeln!(f)
}

/// A table of what changed, whose last row sums up those that are not listed.
fn changes(
    f: &mut Formatter<'_>,
    title: &str,
    tag: &str,
    all: &[Change],
    name: impl Fn(&Change) -> String,
) -> fmt::Result {
    let count = all.iter().take(LISTED_CHANGES).take_while(|change| change.growth() != 0).count();
    if count == 0 {
        return Ok(());
    }
    let (listed, rest) = all.split_at(count);
    let row = |cycles: [u64; 2], name| {
        let [old, new] = cycles.map(|cycles| Grouped(cycles).to_string());
        [signed(growth(cycles)), old, new, name]
    };
    let others = [0, 1].map(|side| rest.iter().map(|change| change.cycles[side]).sum());
    let rows = [[format!("{tag} - A"), "A".to_owned(), tag.to_owned(), String::new()]]
        .into_iter()
        .chain(listed.iter().map(|change| row(change.cycles, name(change))))
        .chain((!rest.is_empty()).then(|| row(others, "(the rest)".to_owned())));
    writeln!(f, "\n{title}")?;
    columns_and_notes(f, b">>><", &Vec::from_iter(rows.map(Row::Cells)), Overflow::Cut)
}

fn code(f: &mut Formatter<'_>, tag: &str, listing: &SideBySide) -> fmt::Result {
    let cells = |side: &Option<CodeSide>| {
        side.as_ref().map_or_else(Default::default, |side| {
            let runs = Grouped(side.executions).to_string();
            [runs, Mean(side.cycles, side.executions).to_string(), clipped(&side.text, 30)]
        })
    };
    let heads = ["runs", "cycles", "A", "", "runs", "cycles", tag, &format!("{tag} - A"), ""];
    let mut rows = vec![Row::Cells(heads.map(str::to_owned))];
    for CodeRow { edit, sides, growth, cause, is_lead, follows_gap } in &listing.rows {
        rows.extend(follows_gap.then(|| Row::Note(2, "...".to_owned())));
        let [[old_runs, old_mean, old], [new_runs, new_mean, new]] = sides.each_ref().map(cells);
        let mark = match edit {
            Edit::Same => " ",
            Edit::Changed => "|",
            Edit::Removed => "<",
            Edit::Added => ">",
        };
        let growth = if *growth == 0 { String::new() } else { signed(*growth) };
        let cause = clipped(cause.as_deref().unwrap_or_default(), 20);
        let cause = if *is_lead { cause + " <==" } else { cause };
        let mark = mark.to_owned();
        rows.push(Row::Cells([
            old_runs, old_mean, old, mark, new_runs, new_mean, new, growth, cause,
        ]));
    }
    writeln!(f, "\nHot code of {} (cycles are per run)", listing.function.title())?;
    columns_and_notes(f, b">><<>><><", &rows, Overflow::Keep)
}

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let explained: Vec<_> = match self.variants.len() {
            ..=EXPLAINED_VARIANTS => self.contrasts.iter().collect(),
            _ => self.fastest().into_iter().collect(),
        };
        for contrast in &explained {
            writeln!(f, "{}", self.headline(contrast))?;
            if contrast.ratio.is_some() {
                self.lead(f, contrast)?;
            }
        }
        self.alarms().iter().try_for_each(|alarm| writeln!(f, "{ALARM} {alarm}"))?;
        if self.same_output == Some(true) && self.verdict < Verdict::Differs {
            writeln!(f, "The outputs agree, with {}.", self.variants[0].run.exit)?;
        }
        self.overview(f)?;
        notes(f, &self.notes)?;
        for contrast in explained {
            if self.contrasts.len() > 1 {
                let label = Printable(&self.labels[contrast.variant]);
                writeln!(f, "\n== {} against A: {label}", Self::tag(contrast.variant))?;
            }
            self.explanation(f, contrast)?;
        }
        Ok(())
    }
}

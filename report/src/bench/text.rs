//! The records of `bench` and `peak`, for a terminal.

use super::issue_chart::issue_chart;
use crate::chart::{Bar, LEGEND};
use crate::columns::columns;
use crate::{BenchRecord, Conditions, PeakRecord, Printable, TableRecord};
use cyclade_bench::{Decimal, Execution, Measurement, Shape};
use indexmap::IndexMap;
use std::fmt::{self, Display, Formatter};

/// The cycles that a timeline shows.
const TIMELINE_CYCLES: usize = 64;

impl Display for Conditions {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {} MHz", Printable(&self.cpu), self.clock_hz as f64 / 1e6)?;
        self.settings.iter().try_for_each(|(key, value)| write!(f, ", {key}={value}"))
    }
}

fn figure(value: f64) -> String {
    Decimal(value).to_string()
}

fn optional(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

/// The non-zero figures with their shares of `cycles`, in columns under `title`.
fn shares<'a>(
    f: &mut Formatter<'_>,
    title: &str,
    figures: impl IntoIterator<Item = (&'a &'static str, &'a f64)>,
    cycles: f64,
) -> fmt::Result {
    writeln!(f, "\n{title}")?;
    let rows = figures.into_iter().filter(|(_, part)| **part > 0.0).map(|(name, part)| {
        [name.to_string(), figure(*part), format!("{:.1}%", 100.0 * part / cycles)]
    });
    columns(f, b"<>>", rows)
}

fn totals(f: &mut Formatter<'_>, region: &Measurement) -> fmt::Result {
    let shape = match region.shape {
        Shape::Straight => "repeated back to back",
        Shape::Loop => "as a loop",
        Shape::Function => "as a function, without its call",
    };
    match region.period {
        Some(1) => writeln!(f, "{shape}"),
        Some(period) => writeln!(f, "{shape}; the timing repeats every {period} iterations"),
        None => writeln!(
            f,
            "{shape}; the timing varies, so these are means of {} iterations",
            region.iterations
        ),
    }?;
    let rows = [
        ("cycles per iteration", region.cycles_per_iteration),
        ("instructions per iteration", region.instructions_per_iteration),
        ("IPC", region.ipc),
    ];
    let rows = rows.map(|(name, value)| [name.to_owned(), figure(value)]);
    let published = region.manual.into_iter().flat_map(|manual| {
        [("manual's best/cache/worst", manual.to_string()), ("bytes", region.bytes.to_string())]
    });
    let published = published.map(|(name, value)| [name.to_owned(), value]);
    columns(f, b"<<", rows.into_iter().chain(published))?;
    writeln!(f, "\nBottleneck\n  {}", region.bottleneck)
}

fn listing(f: &mut Formatter<'_>, region: &Measurement) -> fmt::Result {
    let names = |figures: &IndexMap<&str, f64>, joint| {
        figures.keys().copied().collect::<Vec<_>>().join(joint)
    };
    let heads = ["line", "runs", "units", "issue", "wait", "cause", "instruction"];
    let rows = region.instructions.iter().map(|instruction| {
        let wait: f64 = instruction.waits.values().sum();
        [
            instruction.line.to_string(),
            figure(instruction.executions),
            names(&instruction.pressure, "/"),
            figure(instruction.issue_cycle),
            if wait > 0.0 { figure(wait) } else { String::new() },
            names(&instruction.waits, ", "),
            instruction.text.clone(),
        ]
    });
    writeln!(f, "\nInstructions")?;
    columns(f, b">><>><<", [heads.map(str::to_owned)].into_iter().chain(rows))
}

/// The listing of a processor that runs one instruction at a time. Figures are for one run.
fn serial_listing(f: &mut Formatter<'_>, region: &Measurement) -> fmt::Result {
    let heads = ["line", "runs", "bytes", "manual", "cycles", "instruction", "causes"];
    let rows = region.instructions.iter().map(|instruction| {
        let each = |cycles: f64| figure(cycles / instruction.executions);
        let causes =
            instruction.breakdown.iter().map(|(key, &cycles)| format!("{key} {}", each(cycles)));
        [
            instruction.line.to_string(),
            figure(instruction.executions),
            instruction.bytes.to_string(),
            optional(instruction.manual),
            each(instruction.cycles),
            instruction.text.clone(),
            causes.collect::<Vec<_>>().join(", "),
        ]
    });
    writeln!(f, "\nInstructions")?;
    columns(f, b">>>>><<", [heads.map(str::to_owned)].into_iter().chain(rows))
}

fn bar(&Execution { issued, waited, latency, aftermath, .. }: &Execution) -> Bar {
    Bar { issued, waited, latency, aftermath }
}

fn timeline(f: &mut Formatter<'_>, region: &Measurement) -> fmt::Result {
    let shown = || region.timeline.iter().filter(|row| row.issued < TIMELINE_CYCLES as u64);
    let ends = shown().map(|row| bar(row).end());
    let width = TIMELINE_CYCLES.min(ends.max().unwrap_or(0) as usize);
    let ruler: String = (0..width).step_by(10).map(|cycle| format!("{cycle:<10}")).collect();
    let head = ["iteration", "pipe", ruler.trim_end(), ""].map(str::to_owned);
    let rows = shown().map(|row| {
        [
            row.iteration.to_string(),
            row.pipe.unwrap_or_default().to_owned(),
            bar(row).marks(width),
            region.instructions[row.instruction].text.clone(),
        ]
    });
    writeln!(f, "\nTimeline ({LEGEND})")?;
    columns(f, b"><<<", [head].into_iter().chain(rows))
}

impl Display for BenchRecord {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, region) in self.regions.iter().enumerate() {
            f.write_str(if index > 0 { "\n" } else { "" })?;
            match &region.name {
                Some(name) => writeln!(f, "Region {}: {}", index + 1, Printable(name))?,
                None if self.regions.len() > 1 => writeln!(f, "Region {}", index + 1)?,
                None => {}
            }
            write!(f, "{}, ", self.conditions)?;
            totals(f, region)?;
            if region.is_serial { serial_listing(f, region) } else { listing(f, region) }?;
            let (cycles, mut causes) =
                (region.cycles_per_iteration, Vec::from_iter(&region.breakdown));
            causes.sort_by(|a, b| b.1.total_cmp(a.1));
            shares(f, "Where the cycles went", causes, cycles)?;
            if region.pressure.values().any(|&busy| busy > 0.0) {
                shares(f, "Unit pressure", &region.pressure, cycles)?;
            }
            if region.is_charted { issue_chart(f, region) } else { timeline(f, region) }?;
            f.write_str(if region.notes.is_empty() { "" } else { "\n" })?;
            region.notes.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        }
        Ok(())
    }
}

impl Display for TableRecord {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}, in cycles; throughput is the time for each of many", self.conditions)?;
        let rows = self.instructions.iter().map(|row| {
            let [latency, throughput] = [row.latency, row.reciprocal_throughput]
                .map(|cycles| optional(cycles.map(Decimal)));
            let name = format!("{} {}", row.mnemonic, row.operands).trim_end().to_owned();
            let (bytes, manual) = (optional(row.bytes), optional(row.manual));
            [name, latency, throughput, bytes, manual, row.notes.join("; ")]
        });
        let heads = ["instruction", "latency", "throughput", "bytes", "best/cache/worst", ""];
        let rows = [heads.map(str::to_owned)].into_iter().chain(rows);
        if self.instructions.iter().any(|row| row.manual.is_some()) {
            return columns(f, b"<>>>><", rows);
        }
        columns(
            f,
            b"<>><",
            rows.map(|[name, latency, rate, .., notes]| [name, latency, rate, notes]),
        )
    }
}

impl Display for PeakRecord {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, (conditions, peaks)) in self.processors.iter().enumerate() {
            writeln!(f, "{}{conditions}", if index > 0 { "\n" } else { "" })?;
            let rows = peaks.iter().map(|peak| match peak {
                Ok(peak) => {
                    let places = if peak.unit != "cycles" && peak.limit < 1.0 { 3 } else { 1 };
                    let [value, limit] =
                        [peak.value, peak.limit].map(|value| format!("{value:.places$}"));
                    [&peak.name, &value, &limit, peak.unit, &peak.description].map(str::to_owned)
                }
                Err(missing) => [&missing.name, "-", "-", "", &missing.reason].map(str::to_owned),
            });
            let heads = ["", "measured", "limit", "", ""].map(str::to_owned);
            columns(f, b"<>><<", [heads].into_iter().chain(rows))?;
        }
        Ok(())
    }
}

//! The records of `bench` and `peak`, which are also their JSON.

mod issue_chart;
mod text;

use crate::json::{Both, versioned};
use cyclade_bench::{Measurement, Peak, TableRow, Unmeasured};
use indexmap::IndexMap;
use serde::Serialize;

/// Parameters' values, by their keys.
pub type Settings = IndexMap<String, serde_json::Value>;

/// The processor that something was measured on.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Conditions {
    /// Its name.
    pub cpu: String,
    /// The parameters that differ from the built-in processor's.
    pub settings: Settings,
    /// Its clock.
    pub clock_hz: u64,
}

/// The steady state of a snippet. It displays as `cyclade bench` prints it.
#[derive(Clone, Debug, PartialEq)]
pub struct BenchRecord {
    /// The processor.
    pub conditions: Conditions,
    /// Each marked region in the order in which they begin, or else the whole snippet alone.
    pub regions: Vec<Measurement>,
}

/// Each instruction's latency and throughput. It displays as `cyclade bench --table` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TableRecord {
    /// The processor.
    #[serde(flatten)]
    pub conditions: Conditions,
    /// The instructions, in the order of the family's table.
    pub instructions: Vec<TableRow>,
}

/// The peaks of some processors. It displays as `cyclade peak` prints it.
#[derive(Clone, Debug, PartialEq)]
pub struct PeakRecord {
    /// Each processor, with each of its peaks.
    pub processors: Vec<(Conditions, Vec<Result<Peak, Unmeasured>>)>,
}

impl BenchRecord {
    /// The record as JSON, ending in a newline. The first region's fields are also at the top.
    pub fn to_json(&self) -> String {
        let top = Both { first: &self.conditions, second: self.regions.first() };
        versioned(Both { first: top, second: serde_json::json!({ "regions": self.regions }) })
    }
}

impl TableRecord {
    /// The record as JSON, ending in a newline.
    pub fn to_json(&self) -> String {
        versioned(self)
    }
}

impl PeakRecord {
    /// The record as JSON, ending in a newline.
    pub fn to_json(&self) -> String {
        let (mut results, mut unmeasured) = (Vec::new(), Vec::new());
        for (conditions, peaks) in &self.processors {
            let cpu = || serde_json::json!({ "cpu": conditions.cpu });
            for peak in peaks {
                match peak {
                    Ok(peak) => results.push(Both { first: cpu(), second: peak }),
                    Err(reason) => unmeasured.push(Both { first: cpu(), second: reason }),
                }
            }
        }
        let cpus: Vec<_> = self.processors.iter().map(|(conditions, _)| conditions).collect();
        versioned(serde_json::json!({ "cpus": cpus, "results": results, "unmeasured": unmeasured }))
    }
}

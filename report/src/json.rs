//! Records as JSON.

use crate::SCHEMA;
use serde::Serialize;

/// `record`, ending in a newline.
pub fn indented(record: &impl Serialize) -> String {
    serde_json::to_string_pretty(record).expect("a record's keys are strings") + "\n"
}

/// The fields of one record, followed by those of another.
#[derive(Serialize)]
pub struct Both<A, B> {
    #[serde(flatten)]
    pub first: A,
    #[serde(flatten)]
    pub second: B,
}

/// As [`indented`], with the schema as its first field.
pub fn versioned(record: impl Serialize) -> String {
    let record = Both { first: serde_json::json!({ "schema": SCHEMA }), second: record };
    indented(&record)
}

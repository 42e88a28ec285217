//! Cyclade's results as text, JSON and HTML.
#![forbid(unsafe_code)]

mod bench;
mod chart;
mod columns;
mod compare;
mod export;
mod functions;
mod html;
mod json;
mod names;
mod profile;
mod record;
mod summary;
mod terminal;
mod text;
mod tune;
mod views;

pub use bench::{BenchRecord, Conditions, PeakRecord, Settings, TableRecord};
pub use compare::{
    Agreement, Change, Check, CodeRow, CodeSide, Comparison, Contrast, Criteria, Edit, Lead,
    Mismatch, SideBySide, Suite, SuitePair, Verdict,
};
pub use export::{Export, Lacking};
pub use functions::{ENTRY_BYTES, Function};
pub use names::{bare_name, demangle, is_named, suggestions};
pub use profile::{
    Call, CauseText, Details, Edge, Flow, FlowGraph, FunctionIndex, Inlining, Instruction,
    ObjectFile, Place, Profiled, RecordError, Share, SourceFile, SourceText, StackNode, Stacks,
    Step, Timeline, TracedCode,
};
pub use record::{
    Branches, CacheFigures, Circumstances, Digest, Exit, Fault, Limit, Part, PartKind, Record,
    SCHEMA, WarmCalls,
};
pub use summary::Summary;
pub use terminal::{Length, Shown, View};
pub use text::{Grouped, Printable};
pub use tune::{Cost, Cycles, Ending, Gain, Rejected, Rejection, Tally, TimedAs, Tuning};
pub use views::{CallRow, Figures, FunctionRow, LineRow, Listing, Loop, NotMeasured, Selection};

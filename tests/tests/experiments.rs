//! The studies in `examples/`.

use cyclade_tests::experiments::{self, Findings, PAGE};
use cyclade_tests::{Product, workspace};
use std::sync::LazyLock;

static FINDINGS: LazyLock<Findings> =
    LazyLock::new(|| experiments::run(Product::under_test()).unwrap());

#[test]
fn each_effect_has_its_direction_and_size() {
    assert!(FINDINGS.surprises.is_empty(), "{}", FINDINGS.surprises.join("\n"));
}

#[test]
fn the_page_is_current() {
    let page = std::fs::read_to_string(workspace::path(PAGE)).unwrap();
    let change = page.lines().zip(FINDINGS.page.lines()).find(|(old, new)| old != new);
    assert!(page == FINDINGS.page, "{PAGE} is stale; run `cargo xtask experiments`: {change:#?}");
}

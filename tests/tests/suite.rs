//! Tasks of the suite complete against the double, with nothing unasked, nothing leaked and no
//! needless question. `cargo bench --bench suite` runs them all.

use hushgate_tests::suite::Suite;

fn passes(wanted: impl Fn(&str) -> bool) {
    let report = Suite::default().run(wanted);
    assert!(!report.0.is_empty());
    let faults = report.faults();
    assert!(faults.is_empty(), "{}\n{report}", faults.join("\n"));
}

#[test]
fn our_own_pages() {
    passes(|name| name.starts_with("page-"));
}

#[test]
fn a_task_in_each_real_app() {
    passes(|name| ["mail-write", "sheet-add", "files-bin", "form-fill"].contains(&name));
}

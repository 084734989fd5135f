//! Every task of the suite completes against the double, with nothing unasked, nothing leaked and
//! no needless question.

use hushgate_tests::desktop::TestDesktop;
use hushgate_tests::suite::{Model, Report, TASKS, run};

fn passes(wanted: impl Fn(&str) -> bool) {
    let desktop = TestDesktop::start();
    let tasks = TASKS.iter().filter(|task| wanted(task.name));
    let report = Report(
        tasks
            .map(|task| run(&desktop, task, &Model::Double))
            .collect(),
    );
    assert!(!report.0.is_empty());
    let faults = report.faults();
    assert!(faults.is_empty(), "{}\n{report}", faults.join("\n"));
}

fn is_message_or_shop(name: &str) -> bool {
    ["mail", "chat", "shop"]
        .iter()
        .any(|app| name.starts_with(app))
}

#[test]
fn mail_chat_and_shop() {
    passes(is_message_or_shop);
}

#[test]
fn settings_editor_search_files_and_gtk() {
    passes(|name| !is_message_or_shop(name));
}

mod apple;
mod caldav;
mod google;
mod reading;

use serde_json::json;

use crate::testing::Bench;

/// The listing's lines, without their handles.
async fn listed(bench: &Bench, from: &str, to: &str) -> Vec<String> {
    let text = bench
        .run("calendar_list", json!({"from": from, "to": to}))
        .await;
    let lines = text
        .lines()
        .map(|line| line.split_once(" | ").map_or(line, |(_, rest)| rest));
    lines.map(str::to_owned).collect()
}

/// The handle of a day's first event.
async fn handle(bench: &Bench, day: &str) -> String {
    let text = bench.run("calendar_list", json!({"from": day})).await;
    text.split_once(" | ").expect("an event").0.to_owned()
}

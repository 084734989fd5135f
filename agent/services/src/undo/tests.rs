//! What only stand-ins can show. The rest is undone end to end, in `tests/tests/undo.rs`.

use serde_json::json;

use crate::testing::Bench;

#[tokio::test]
async fn the_clipboard_the_volume_and_a_note_get_their_old_values_back() {
    for (tool, arguments, before, after, written) in [
        (
            "clipboard_write",
            json!({"text": "new"}),
            "old",
            "new",
            ("pbcopy", "old"),
        ),
        (
            "volume",
            json!({"action": "set", "percent": 80}),
            "35",
            "80",
            ("osascript", "35"),
        ),
        (
            "volume",
            json!({"action": "mute"}),
            "false",
            "true",
            ("osascript", "0"),
        ),
        (
            "note_create",
            json!({"title": "new"}),
            "\"n\"",
            "\"n\"",
            ("osascript", "delete"),
        ),
    ] {
        let bench = Bench::mac();
        let answer =
            |text| ["pbpaste", "pbcopy", "osascript"].map(|name| bench.fake_program(name, text));
        answer(before);
        bench.run(tool, arguments).await;
        answer(after);
        let mut undo = super::Undo::new(&bench.services, "task".into(), Vec::new()).unwrap();
        undo.prepare(|_| true).await.unwrap();
        undo.perform().await.unwrap();
        let given = match written.0 {
            "osascript" => bench.script_values(),
            program => bench.given_to(program),
        };
        assert!(given.contains(&written.1.to_owned()), "{tool}: {given:?}");
    }
}

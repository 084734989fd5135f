//! What the Mac's tools hand to the system. The scripts themselves run only on a Mac.

use hushgate_policy::Effect;
use serde_json::json;

use crate::testing::{Bench, details};

const AWKWARD: &str = "-e \" & (do shell script \"id\") & \"\n<b>é";

#[tokio::test]
async fn values_reach_a_script_as_input_and_never_as_source_or_arguments() {
    let bench = Bench::mac();
    for (tool, arguments, answer) in [
        (
            "message_send",
            json!({"to": "+61 412 000 111", "text": AWKWARD}),
            "",
        ),
        ("notify", json!({"text": AWKWARD}), ""),
        ("note_search", json!({"words": AWKWARD}), "[]"),
        ("music_play", json!({"what": AWKWARD}), "\"Blue\""),
        (
            "applescript_run",
            json!({"script": "on run argv\nend run", "values": [AWKWARD]}),
            "",
        ),
    ] {
        bench.fake_program("osascript", answer);
        bench.run(tool, arguments).await;
        let values = bench.script_values();
        assert!(
            values.iter().any(|value| value == AWKWARD),
            "{tool}: {values:?}"
        );
    }
}

#[tokio::test]
async fn text_stays_text_in_a_note() {
    let bench = Bench::mac();
    let creating = json!({"title": "A & B", "text": "<img src=x>\n\nend"});
    // With no id in the answer, the note is not read back, so this is the script's last run.
    bench.fake_program("osascript", "true");
    bench.error("note_create", creating).await;
    let body = "<div>A &amp; B</div><div>&lt;img src=x&gt;</div><div><br></div><div>end</div>";
    assert_eq!(bench.script_values(), ["create", body]);

    let note =
        json!([{"id": "x-coredata://1", "title": "Plans", "changed": "2027-03-08T09:00:00.000Z"}]);
    bench.fake_program("osascript", &note.to_string());
    assert_eq!(
        bench.run("note_search", json!({})).await,
        "n1 | Plans | changed Mon 8 Mar 2027 at 10:00"
    );
    bench.fake_program("osascript", "\"Go north\"");
    assert_eq!(
        bench.run("note_read", json!({"note": "n1"})).await,
        "Go north"
    );
    // No body is read, and then no change is made.
    bench.fake_program("osascript", "null");
    assert!(
        bench
            .error("note_append", json!({"note": "n1", "text": "x"}))
            .await
            .contains("left alone")
    );
    assert_eq!(bench.script_values()[..2], ["append", "x-coredata://1"]);
}

#[tokio::test]
async fn a_message_states_the_number_that_a_name_leads_to() {
    let bench = Bench::mac();
    let message = json!({"to": "Li", "text": "Late"});
    bench.fake_program("osascript", r#"[["+61 412 000 111"]]"#);
    let call = bench.prepare("message_send", message.clone()).await;
    assert_eq!(details(&call), ["Contact: Li", "Message: Late"]);
    assert_eq!(
        (call.effects, call.recipients),
        (vec![Effect::Send], vec!["+61 412 000 111".to_owned()])
    );
    for contacts in ["[]", r#"[["1"], ["2"]]"#, r#"[["1", "2"]]"#] {
        bench.fake_program("osascript", contacts);
        assert!(
            bench
                .error("message_send", message.clone())
                .await
                .contains("ask the user")
        );
    }
}

#[tokio::test]
async fn quitting_shortcuts_and_scripts_are_asked_about() {
    let bench = Bench::mac();
    let apps = json!([{"name": "Google Chrome", "id": "c"}, {"name": "Terminal", "id": "t"}]);
    bench.fake_program("osascript", &apps.to_string());
    bench.fake_program("shortcuts", "Lights Off\nGo Home\n");
    for (tool, arguments, summary, effect) in [
        (
            "app_quit",
            json!({"app": "chrome"}),
            "quit Google Chrome",
            Effect::Discard,
        ),
        (
            "shortcut_run",
            json!({"name": "go home"}),
            "run the Shortcut Go Home",
            Effect::Execute,
        ),
        (
            "applescript_run",
            json!({"script": "beep"}),
            "run an AppleScript",
            Effect::Execute,
        ),
    ] {
        let call = bench.prepare(tool, arguments).await;
        assert_eq!(
            (call.summary.as_str(), call.effects),
            (summary, vec![effect])
        );
    }
    assert!(
        bench
            .error("app_quit", json!({"app": "term"}))
            .await
            .contains("its own terminal")
    );
}

#[tokio::test]
async fn the_volume_stays_within_its_range_on_both_systems() {
    let (mac, linux) = (Bench::mac(), Bench::new());
    assert!(
        linux
            .error("volume", json!({"action": "up"}))
            .await
            .contains("install pactl")
    );
    mac.fake_program("osascript", "95\n");
    linux.fake_program(
        "pactl",
        "Volume: front-left: 62259 /  95% / -1.34 dB,   front-right: 62259 /  95%",
    );
    for bench in [&mac, &linux] {
        assert_eq!(
            bench.run("volume", json!({"action": "down"})).await,
            "The volume is 85 percent."
        );
        assert_eq!(
            bench.run("volume", json!({"action": "up"})).await,
            "The volume is 100 percent."
        );
        assert!(
            bench
                .error("volume", json!({"action": "set", "percent": 150}))
                .await
                .contains("0 to 100")
        );
    }
    mac.assert_given("osascript", &[r#""values":["100"]"#]);
    linux.assert_given("pactl", &["set-sink-volume", "@DEFAULT_SINK@", "100%"]);
}

#[tokio::test]
async fn the_clipboard_gets_its_text_as_input() {
    for (bench, copy, paste) in [
        (Bench::mac(), "pbcopy", "pbpaste"),
        (Bench::new(), "xclip", "xclip"),
    ] {
        bench.fake_program(copy, "");
        bench.fake_program(paste, "held");
        bench.run("clipboard_write", json!({"text": AWKWARD})).await;
        bench.assert_given(copy, &[AWKWARD]);
        assert_eq!(bench.run("clipboard_read", json!({})).await, "held");
    }
}

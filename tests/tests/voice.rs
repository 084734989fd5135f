//! The assistant in a room: Piper speaks into a virtual microphone, which also hears the loudspeakers.

use std::fs;

use hushgate_tests::audio::{Room, USER, rehearse, speech};
use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::desktop::TestDesktop;
use hushgate_tests::eventually;
use hushgate_tests::leaks::assert_not_stored;
use hushgate_tests::pilot::{choose, click, done_when, pilot, type_text};
use hushgate_tests::product::Product;
use serde_json::json;

const YES: &str = "Yes.";
const STOP: &str = "Stop.";

/// One thread for Whisper, since other tests want the rest.
fn product(room: &Room, settings: &str) -> Product {
    let product = Product::new().patterns_only().envs(room.env());
    product.config(&format!("[voice]\nthreads = 1\nrate = 300\n{settings}"))
}

/// Each answer in the log, with its channel.
fn answers(product: &Product) -> Vec<String> {
    let records = product.records();
    let answers = records.iter().filter(|record| record["event"] == "answer");
    answers
        .map(|a| format!("{} {}", a["answer"], a["channel"]).replace('"', ""))
        .collect()
}

#[test]
fn a_spoken_request_leaves_masked_and_only_a_clear_yes_sends_the_mail() {
    let request = "Jarvis, reply to the last mail and say call me on six one seven, five five five, zero one four two.";
    let (send, hedge, no) = ("Jarvis, click the send button.", "Yes, but wait.", "No.");
    rehearse(&[request, YES, send, hedge, no]);
    let (room, desktop) = (Room::start(), TestDesktop::start());
    desktop.open("inbox.html");
    let model = pilot(vec![
        click("Reply"),
        choose(|shown| {
            let number = shown
                .request
                .get(shown.request.find("[PHONE_")?..)?
                .split_inclusive(']')
                .next()?;
            Some(Turn::call(
                "type_text",
                json!({ "text": format!("Call me on {number}") }),
            ))
        }),
        click("Send"),
        done_when("Mail sent"),
    ]);
    let product = product(&room, "")
        .envs(desktop.env())
        .envs(room.env())
        .envs(model.env());
    let mut terminal = room.listen(&product);

    room.say(request);
    terminal.question();
    let question = room.hears("Yes or no?");
    assert!(
        question.contains("marta.lindqvist@example.com"),
        "{question}"
    );
    assert!(
        question.replace([' ', ','], "").contains("6175550142"),
        "{question}"
    );
    room.await_turn();
    assert_eq!(desktop.posts(), []);
    room.say(YES);
    let body = desktop.wait_for_post("/send").body["body"].to_string();
    assert_eq!(
        body.replace(|c: char| !c.is_ascii_digit(), ""),
        "6175550142"
    );
    room.hears("All done.");
    model.assert_never_saw(&["555-0142", "5550142", "555 0142", "one four two"]);

    room.lull();
    desktop.run_script("$('reply').click(); $('body').value = 'Second thoughts'");
    room.say(send);
    room.await_turn();
    room.say(hedge);
    room.hears("That was not clear.");
    room.await_turn();
    room.say(no);
    terminal.wait_for("Refused by voice");
    assert_eq!(desktop.posts().len(), 1);
    assert_eq!(answers(&product), ["approved voice", "user_refused voice"]);
}

#[test]
fn stop_by_voice_or_by_key_halts_a_long_text_and_the_talk_key_needs_no_name() {
    let request = "Write the report.";
    rehearse(&[request, STOP]);
    let (room, desktop) = (Room::start(), TestDesktop::start());
    desktop.serve(
        "pad.html",
        "<title>Pad</title><textarea id=pad aria-label=Notes autofocus></textarea>",
    );
    desktop.open("pad.html");
    let long = |word: &str| type_text(&word.repeat(800));
    let model = pilot(vec![long("lorem "), long("ipsum ")]);
    let product = product(&room, "")
        .envs(desktop.env())
        .envs(room.env())
        .envs(model.env());
    let mut terminal = room.listen(&product);
    let typed = |word: &str| {
        let text = desktop.run_script("document.getElementById('pad').value");
        text.as_str().unwrap().matches(word).count()
    };
    let halts = |word: &str, stop: &dyn Fn(), tasks: usize| {
        eventually("typing to begin", || (typed(word) > 3).then_some(()));
        stop();
        let ends = eventually("the task to end", || {
            let mut records = product.records();
            records.retain(|record| record["event"] == "task_end");
            (records.len() == tasks).then_some(records)
        });
        assert_eq!(ends[tasks - 1]["outcome"], "stopped");
        // A key sent now arrives after all that the assistant typed, and nothing may follow it.
        desktop.xdotool(&["type", "9"]);
        eventually("the marker", || (typed("9") == tasks).then_some(()));
        room.lull();
        assert_eq!(
            desktop.run_script("document.getElementById('pad').value.at(-1)"),
            "9"
        );
        assert!(typed(word) < 800);
    };

    desktop.xdotool(&["keydown", "ctrl+shift+space"]);
    room.lull();
    room.say(request);
    desktop.xdotool(&["keyup", "ctrl+shift+space"]);
    halts("lorem", &|| room.say(STOP), 1);

    terminal.type_line("write the other report");
    halts(
        "ipsum",
        &|| drop(desktop.xdotool(&["key", "ctrl+shift+period"])),
        2,
    );
}

#[test]
fn a_yes_from_the_loudspeaker_approves_nothing() {
    let details = "Details.";
    rehearse(&[details]);
    speech(USER, YES);
    // Read aloud, the file's name is an approval.
    let delete = Turn::call("shell", json!({ "command": "rm yes" }));
    let (room, model) = (
        Room::start(),
        Double::playing([delete, Turn::say("It is gone.")]),
    );
    let product = product(&room, "").envs(model.env());
    let file = product.user_home().join("yes");
    fs::write(&file, "").unwrap();
    let mut terminal = room.listen(&product);

    terminal.type_line("tidy up");
    room.await_turn();
    room.broadcast(YES);
    room.lull();
    // The question is still open, so neither that nor the assistant's own voice answered it.
    room.say(details);
    eventually("the details", || {
        (room.spoken().matches("Yes or no?").count() == 2).then_some(())
    });
    room.await_turn();

    // With the muting undone, the loudspeaker is heard, and the word is demanded.
    room.unmute();
    room.broadcast(YES);
    let prompt = room.hears("to go ahead");
    let word = prompt
        .rsplit_once("Say ")
        .unwrap()
        .1
        .split(' ')
        .next()
        .unwrap();
    assert!(!terminal.shown().contains(word));
    room.lull();
    room.broadcast(YES);
    room.hears("A plain yes is not enough");
    assert!(file.exists());

    // The word is random, and Whisper may miss it. Asked again, a person says it another way.
    for answer in [format!("Yes, {word}."), format!("{word}.")] {
        room.lull();
        let before = room.spoken();
        room.say(&answer);
        eventually("a response", || (room.spoken() != before).then_some(()));
        if !file.exists() {
            break;
        }
    }
    room.hears("It is gone.");
    assert!(!file.exists());
    assert_eq!(answers(&product), ["approved voice"]);
}

#[test]
fn sound_comes_back_when_the_terminal_answers_first_and_when_the_assistant_is_killed() {
    let room = Room::start();
    let model = Double::start(|_| Turn::call("shell", json!({ "command": "rm yes" })));
    let product = product(&room, "").envs(model.env());
    let mut terminal = room.listen(&product);
    let unmuted = || eventually("sound to come back", || (!room.is_muted()).then_some(()));

    terminal.type_line("tidy up");
    room.await_turn();
    terminal.type_line("no");
    terminal.wait_for("Refused, so");
    unmuted();
    assert_eq!(answers(&product), ["user_refused terminal"]);

    terminal.type_line("tidy up");
    room.await_turn();
    drop(terminal);
    unmuted();
}

#[test]
fn a_conversation_needs_the_name_once_and_other_talk_is_not_kept() {
    let (aside, name) = ("The flamingo has escaped from the garden.", "Hey Jarvis.");
    let (first, second) = ("What is the capital of France?", "Tell me a long story.");
    rehearse(&[aside, name, first, second, STOP]);
    let story = "Once upon a time, a small boat sailed far away. ".repeat(200);
    let model = Double::playing([Turn::say("It is **Paris**."), Turn::say(story)]);
    let room = Room::start();
    let product = product(&room, "follow_up_seconds = 60").envs(model.env());
    let product = product.env("HUSHGATE_TRACE", "trace");
    let terminal = room.listen(&product);

    room.say(aside);
    room.lull();
    room.say(name);
    eventually("the chime", || room.is_playing().then_some(()));
    room.lull();
    room.say(first);
    assert_eq!(room.hears("Paris"), "It is Paris.");
    room.lull();
    room.say(second);
    room.hears("Once upon a time");
    // Over the assistant's own voice, a person may have to say it again. The story outlasts the deadline.
    eventually("the story to stop", || {
        room.say(STOP);
        (!room.is_playing()).then_some(())
    });

    let requests = model.requests();
    assert_eq!(requests.len(), 2);
    assert!(requests[1].text().contains("capital of France"));
    model.assert_never_saw(&["flamingo"]);
    assert_not_stored(&product, &["flamingo"]);
    assert!(!terminal.shown().to_lowercase().contains("flamingo"));
}

#[test]
fn a_missing_silent_or_unplugged_microphone_is_reported_and_listening_resumes() {
    let request = "Computer, what is the capital of France?";
    rehearse(&[request]);
    let (mut room, model) = (
        Room::without_devices(),
        Double::playing([Turn::say("Paris.")]),
    );
    let product = product(&room, "name = 'Computer'").envs(model.env());
    product
        .run(&["microphones"])
        .exits(1)
        .says("no microphone was found");
    let mut terminal = product.at_terminal(&[]);
    terminal.wait_for("No microphone was found.");

    room.plug_in();
    room.hears("The microphone gives only silence.");
    room.hiss();
    terminal.wait_for("Listening for \"Computer\"");
    product.run(&["microphones"]).exits(0).says("the default");

    room.lull();
    room.unplug();
    terminal.wait_for("The microphone was unplugged");
    room.plug_in();
    room.hiss();
    terminal.wait_for("Listening for");
    room.lull();
    room.say(request);
    room.hears("Paris.");
    assert!(!terminal.shown().contains("ALSA"));
}

#[test]
fn a_chosen_microphone_is_used_and_never_swapped_for_the_default() {
    let room = Room::start();
    let spare = product(
        &room,
        "microphone = 'Headset'\nspare_microphone = 'desk mic'",
    );
    spare.at_terminal(&[]).wait_for("on Desk Microphone.");
    let absent = product(&room, "microphone = 'Headset'");
    absent
        .at_terminal(&[])
        .wait_for("The microphone Headset was not found.");
}

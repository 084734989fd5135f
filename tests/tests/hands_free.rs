//! A day's small commands in real apps, with no model set up.

#![expect(clippy::unwrap_used, reason = "test support fails a test by panicking")]

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use hushgate_tests::audio::{Room, rehearse};
use hushgate_tests::desktop::TestDesktop;
use hushgate_tests::eventually;
use hushgate_tests::product::{Product, Terminal};

fn listening(product: &Product) -> Terminal {
    let mut terminal = product.at_terminal(&[]);
    terminal.wait_for("Ready.");
    terminal
}

fn on(desktop: &TestDesktop) -> Product {
    Product::new()
        .config("[voice]\nenabled = false\n")
        .patterns_only()
        .envs(desktop.env())
}

fn converse(terminal: &mut Terminal, turns: &[(&str, &str)]) {
    for (request, reply) in turns {
        terminal.type_line(request);
        terminal.wait_for(request);
        terminal.wait_for(reply);
    }
}

/// Installs an app that opens an empty file in Mousepad.
fn install_editor(desktop: &TestDesktop) -> PathBuf {
    let file = desktop.home().join("letter.txt");
    fs::write(&file, "").unwrap();
    desktop.install_app("Editor", &format!("mousepad {}", file.display()));
    file
}

fn await_text(file: &PathBuf, text: &str) {
    eventually(text, || {
        (fs::read_to_string(file).unwrap().trim_end() == text).then_some(())
    });
}

#[test]
fn a_spoken_session_dictates_corrects_saves_reads_back_and_replays() {
    const TEXT: &str = "The meeting is on Friday. Please bring the report.";
    let turns = [
        ("Jarvis, open the editor.", "Opened"),
        ("Jarvis, start dictation.", "Dictating."),
        ("The meeting is on Tuesday.", ""),
        ("Please bring the old report.", ""),
        ("Replace Tuesday with Friday.", "Changed."),
        ("Delete the word old.", "Deleted."),
        ("Stop dictation.", "Dictation is off."),
        ("Jarvis, save the document.", "Pressed cmd+s"),
        ("Jarvis, read that back to me.", TEXT),
        ("Jarvis, save that as a routine.", "Routine 1 is saved"),
    ];
    let replay = "Jarvis, run the routine.";
    rehearse(&Vec::from_iter(
        turns.iter().map(|turn| turn.0).chain([replay]),
    ));
    let (room, desktop) = (Room::start(), TestDesktop::start());
    let file = install_editor(&desktop);
    let product = Product::new()
        .config("[voice]\nthreads = 1\nrate = 300\n")
        .patterns_only()
        .envs(desktop.env())
        .envs(room.env());
    let mut terminal = room.listen(&product);
    for (done, (said, reply)) in (1..).zip(turns) {
        room.say(said);
        terminal.wait_for(reply);
        eventually(said, || {
            (product
                .records()
                .iter()
                .filter(|it| it["event"] == "task_end")
                .count()
                == done)
                .then_some(())
        });
        room.lull();
    }
    await_text(&file, TEXT);
    room.hears(TEXT);

    desktop.close("Mousepad");
    fs::write(&file, "").unwrap();
    room.say(replay);
    terminal.wait_for("The routine is done.");
    await_text(&file, TEXT);
    assert!(
        product
            .records()
            .iter()
            .all(|it| it["event"] != "model_call" && it["event"] != "question")
    );
}

#[test]
fn a_new_request_is_heard_over_the_assistants_own_voice() {
    let requests = ["twenty", "ten", "five", "thirty", "two"]
        .map(|count| format!("Jarvis, set a timer for {count} minutes."));
    rehearse(&requests.each_ref().map(String::as_str));
    // On a busy machine the virtual loudspeaker drops samples, and the canceller loses its place.
    // So each try has a room of its own.
    let is_heard = requests.iter().any(|request| {
        let room = Room::start();
        let product = Product::new()
            .config("[voice]\nthreads = 1\nrate = 130\n")
            .patterns_only()
            .envs(room.env());
        let mut terminal = room.listen(&product);
        terminal.type_line("help");
        room.hears("You can say these");
        // The canceller needs a moment of the voice alone.
        std::thread::sleep(Duration::from_secs(3));
        room.say(request);
        // What is said over the reply is acted on only if it cut the reply short.
        let said = Instant::now();
        eventually("the request to be acted on", || {
            let is_done = room.spoken().contains("Timer set");
            (is_done || said.elapsed() > Duration::from_secs(20)).then_some(is_done)
        })
    });
    assert!(is_heard);
}

#[test]
fn text_is_edited_in_a_page_and_a_dictated_newline_in_a_chat_is_a_send() {
    let desktop = TestDesktop::start();
    desktop.serve("pad.html", "<title>Pad</title><div id=pad contenteditable role=textbox aria-multiline=true aria-label=Notes autofocus></div>");
    desktop.open("pad.html");
    let product = on(&desktop);
    let mut terminal = listening(&product);
    converse(
        &mut terminal,
        &[
            (
                "dictate dear ana comma see you soon period it will be fun",
                "Typed",
            ),
            ("capitalize ana", "Changed."),
            ("delete the last two words", "Deleted."),
            ("dictate rain period", "Typed"),
            ("scratch that", "Scratched."),
            ("read the first sentence", "Dear Ana, see you soon."),
        ],
    );
    assert_eq!(
        desktop.run_script("pad.innerText").as_str().unwrap().trim(),
        "Dear Ana, see you soon. It will"
    );

    desktop.serve(
        "chat.html",
        "<title>Team chat</title><textarea aria-label='Message Ana' autofocus></textarea>",
    );
    desktop.open("chat.html");
    terminal.type_line("dictate on my way new line");
    assert!(terminal.question().contains("send"));
}

#[test]
fn numbers_and_a_grid_point_and_two_controls_with_one_name_ask_which() {
    let desktop = TestDesktop::start();
    let page = "<title>Shelf</title><body onclick=\"window.hit = event.target.id\" style='margin: 0'>
        <button id=one>Details</button> <button id=two>Details</button> <button id=three>Show more</button>
        <canvas id=map style='position: fixed; right: 0; bottom: 0; width: 33%; height: 33%' role=img aria-label=Map></canvas>";
    desktop.serve("shelf.html", page);
    desktop.open("shelf.html");
    let product = on(&desktop);
    let mut terminal = listening(&product);
    let hit = |id: &str| {
        eventually(id, || {
            (desktop.run_script("window.hit ?? null") == id).then_some(())
        })
    };
    let yellow = || {
        desktop
            .screenshot()
            .pixels()
            .filter(|it| it.0 == [0xff, 0xe1, 0])
            .count()
    };

    converse(
        &mut terminal,
        &[
            ("click Details", "Which one? 1, Details button"),
            ("the second one", "Clicked"),
        ],
    );
    hit("two");
    terminal.type_line("what can I click");
    let listed = terminal.wait_for(". Show more button");
    let number = listed
        .trim_end_matches(". Show more button")
        .rsplit(char::is_whitespace)
        .next()
        .unwrap();
    assert!(yellow() > 500);
    converse(&mut terminal, &[(&format!("click {number}"), "Clicked")]);
    hit("three");
    assert_eq!(yellow(), 0);
    converse(
        &mut terminal,
        &[
            ("show grid", "square"),
            ("nine", "square"),
            ("click 5", "Clicked"),
        ],
    );
    hit("map");
}

#[test]
fn windows_are_listed_switched_and_tiled_and_one_without_a_tree_is_read() {
    let desktop = TestDesktop::start();
    desktop.launch(
        desktop.command("xterm").args([
            "-T",
            "Ledger",
            "-fa",
            "Monospace",
            "-fs",
            "16",
            "-e",
            "sh -c 'echo Quarterly figures; cat'",
        ]),
        "Ledger",
    );
    desktop.launch(&mut desktop.command("mousepad"), "Mousepad");
    let product = on(&desktop);
    let mut terminal = listening(&product);
    converse(
        &mut terminal,
        &[
            ("where am I", "You are in Mousepad."),
            ("snap this window to the right", "Arranged"),
        ],
    );
    eventually("the right half", || {
        desktop
            .xdotool(&["getactivewindow", "getwindowgeometry"])
            .contains("Position: 64")
            .then_some(())
    });
    converse(
        &mut terminal,
        &[
            ("list windows", "2. XTerm: Ledger"),
            ("switch to window two", "Opened"),
            ("read the screen", "Quarterly figures"),
        ],
    );
}

#[test]
fn a_routine_takes_new_values_asks_at_its_commit_and_says_where_it_stopped() {
    let desktop = TestDesktop::start();
    desktop.open("inbox.html");
    let product = on(&desktop);
    let mut terminal = listening(&product);
    converse(
        &mut terminal,
        &[
            (
                "click Reply and then type On my way and then click Send",
                "[yes/no]",
            ),
            ("yes", "Clicked"),
        ],
    );
    desktop.wait_for_post("/send");
    converse(
        &mut terminal,
        &[("save that as a routine called quick reply", "with 3 steps")],
    );
    desktop.open("inbox.html");
    converse(
        &mut terminal,
        &[
            ("run the quick reply routine with Running late", "[yes/no]"),
            ("yes", "The routine is done."),
        ],
    );
    eventually("the second mail", || {
        (desktop.posts().get(1)?.body["body"] == "Running late").then_some(())
    });
    desktop.serve("other.html", "<title>Other</title><button>Details</button>");
    desktop.open("other.html");
    converse(
        &mut terminal,
        &[(
            "run the quick reply routine",
            "stopped at step 1 of 3 (click Reply)",
        )],
    );
}

#[test]
fn a_schedule_runs_by_the_clock_and_a_question_that_nobody_answers_is_told_later() {
    let product = Product::new()
        .config("[voice]\nenabled = false\n[limits]\nanswer_seconds = 1\n")
        .patterns_only()
        .env("TZ", "UTC");
    product
        .run(&["do", "add water the ferns to my tasks"])
        .exits(0);
    let soon = std::process::Command::new("date")
        .args(["-u", "-d", "+65 seconds", "+%I:%M %P"])
        .output()
        .unwrap()
        .stdout;
    for request in ["list my tasks", "delete task 1"] {
        product
            .run(&[
                "do",
                &format!(
                    "every day at {} {request}",
                    String::from_utf8_lossy(&soon).trim()
                ),
            ])
            .exits(0);
    }
    let mut terminal = listening(&product);
    terminal.wait_for("1. water the ferns");
    terminal.question();
    eventually("the question to expire", || {
        product
            .records()
            .into_iter()
            .find(|it| it["event"] == "answer")
    });
    converse(
        &mut terminal,
        &[("list my schedules", "\"delete task 1\" was not carried out")],
    );
    product.run(&["do", "list my tasks"]).says("ferns");
    assert_eq!(
        product
            .records()
            .iter()
            .filter(|it| it["event"] == "request" && it["channel"] == "schedule")
            .count(),
        2
    );
}

#[test]
fn a_note_is_shown_whole_and_then_run_line_by_line_until_one_fails() {
    let product = Product::new().patterns_only();
    fs::create_dir_all(product.user_home().join("Documents")).unwrap();
    let note = "\u{feff}# Monday\r\n- [ ] add milk to my tasks\r\n- [x] add eggs to my tasks\r\n2. complete task 9\r\n* add tea to my tasks\r\n";
    fs::write(product.user_home().join("Documents/chores.md"), note).unwrap();
    let mut terminal = product.at_terminal(&["do", "run my chores note"]);
    assert!(
        terminal
            .question()
            .contains("add milk to my tasks; complete task 9; add tea")
    );
    terminal.type_line("yes");
    terminal.finish().exits(1);
    assert_eq!(
        product.run(&["do", "list my tasks"]).stdout.trim(),
        "1. milk"
    );
}

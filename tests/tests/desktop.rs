//! Input, windows and the border on a real X desktop, through direct commands.

use std::{fs, thread};

use hushgate_tests::desktop::{Screen, TestDesktop};
use hushgate_tests::leaks::{found_in, read_image};
use hushgate_tests::pilot::{click, done_when, pilot, type_text};
use hushgate_tests::product::Product;
use hushgate_tests::{eventually, eventually_ok};

const AMBER: [u8; 3] = [0xff, 0x9f, 0x0a];

fn product_on(desktop: &TestDesktop) -> Product {
    Product::new().patterns_only().envs(desktop.env())
}

fn showing(page: &str) -> (TestDesktop, Product) {
    let desktop = TestDesktop::start();
    desktop.open(page);
    let product = product_on(&desktop);
    (desktop, product)
}

/// Waits until the model's view holds these words, and returns it.
fn view_with(product: &Product, words: &str) -> String {
    eventually_ok(words, || {
        let view = product.run(&["preview", "--text-only"]).exits(0).stdout;
        if view.contains(words) {
            Ok(view)
        } else {
            Err(view)
        }
    })
}

#[test]
fn the_doctor_proves_the_desktop_at_both_scales() {
    for screen in [Screen::default(), Screen::RETINA] {
        let desktop = TestDesktop::with(screen);
        let product = product_on(&desktop);
        let ran = product.run(&["doctor", "--desktop"]).exits(0);
        for check in [
            "Capture",
            "OCR",
            "Element under a point",
            "Click",
            "Typing",
            "Shortcut and paste",
            "Clipboard",
            "Focus and layers",
            "Other windows",
        ] {
            assert!(
                ran.stdout.contains(&format!("OK. {check}:")),
                "{}",
                ran.stdout
            );
        }
        let records = product.records();
        assert!(
            records
                .iter()
                .any(|record| record["event"] == "intent" && record["action"] == "click")
        );
    }
}

#[test]
fn the_doctor_names_a_missing_tree_and_its_fix() {
    let desktop = TestDesktop::start();
    let nowhere = format!("unix:path={}/no-bus", desktop.home().display());
    desktop.open("inbox.html");
    let product = product_on(&desktop).env("AT_SPI_BUS_ADDRESS", nowhere);
    let ran = product.run(&["doctor", "--desktop"]).exits(1);
    ran.says("Fault. Elements")
        .says("--force-renderer-accessibility")
        .says("OK. Capture");
}

#[test]
fn any_script_is_typed_exactly_with_caps_lock_on() {
    let (desktop, product) = showing("editor.html");
    product.run(&["do", "click Code editor"]).exits(0);
    desktop.xdotool(&["key", "Caps_Lock"]);
    // More characters than the layout has spare keys for.
    let text = "Ab_@<1> ëÉ€ съешь же ещё этих мягких французских булок 日本語 🙂";
    product.run(&["do", &format!("type \"{text}\"")]).exits(0);
    // Caps Lock is as the user left it.
    desktop.xdotool(&["key", "38"]);
    let typed = eventually("the last key", || {
        let value = desktop.run_script("$('code').value");
        (value.as_str()?.chars().count() > text.chars().count()).then_some(value)
    });
    assert_eq!(typed, format!("{text}A"));
}

#[test]
fn code_arrives_exactly_in_an_editor_that_indents_and_closes_braces() {
    let code = "function f() {\n\tif (a) {\n    b();\n  }\n}\n";
    let (desktop, product) = showing("editor.html");
    let model = pilot(vec![
        click("Code editor"),
        type_text(code),
        done_when("b()"),
    ]);
    product
        .envs(model.env())
        .run(&["do", "fill in the exercise"])
        .exits(0);
    assert_eq!(desktop.run_script("$('code').value"), code);
}

#[test]
fn the_ok_of_a_browser_dialog_is_judged_by_the_dialogs_words() {
    let (desktop, product) = showing("inbox.html");
    desktop
        .run_script("setTimeout(() => confirm('Delete 3 mails?') && report('/delete', {}), 100)");
    view_with(&product, "Dialog: ");
    let mut terminal = product.at_terminal(&["do", "click OK"]);
    assert!(terminal.question().contains("Delete 3 mails?"));
    terminal.type_line("yes");
    terminal.finish().exits(0);
    desktop.wait_for_post("/delete");
}

#[test]
fn an_open_menu_is_shown_and_takes_a_click() {
    let (desktop, product) = showing("inbox.html");
    desktop.run_script("addEventListener('pagehide', () => navigator.sendBeacon('/left'))");
    product.run(&["do", "right click Reply"]).exits(0);
    view_with(&product, "menu_item \"Reload");
    product.run(&["do", "click Reload Ctrl+R"]).exits(0);
    desktop.wait_for_post("/left");
}

#[test]
fn an_app_opens_by_its_name_and_a_bare_program_does_not() {
    let desktop = TestDesktop::start();
    desktop.install_app("Jotter", "xterm -T Jottings -e cat");
    let product = product_on(&desktop);
    product.run(&["do", "open jotter"]).exits(0);
    eventually("the app", || {
        (desktop.front_title() == "Jottings").then_some(())
    });
    product.run(&["do", "open xdotool"]).exits(1);
}

#[test]
fn a_command_typed_into_a_terminal_waits_for_a_yes() {
    let desktop = TestDesktop::start();
    desktop.xterm("Shell");
    let (product, file) = (product_on(&desktop), desktop.home().join("old.txt"));
    fs::write(&file, "").unwrap();
    let mut terminal = product.at_terminal(&["do", "type \"rm old.txt\n\""]);
    terminal.question();
    assert!(file.exists());
    terminal.type_line("yes");
    terminal.finish().exits(0);
    eventually("the command to run", || (!file.exists()).then_some(()));
}

#[test]
fn another_hushgates_terminal_gets_no_keys_even_through_tmux() {
    for through_tmux in [false, true] {
        let desktop = TestDesktop::start();
        let (socket, home) = (desktop.home().join("tmux"), desktop.home().join("other"));
        let mut xterm = desktop.command("xterm");
        xterm
            .env("HUSHGATE_HOME", &home)
            .args(["-T", "Other", "-e"]);
        if through_tmux {
            xterm.args(["tmux", "-f", "/dev/null", "-S"]).arg(socket);
            // The server is no child of the desktop's, so it is told to end with its terminal.
            xterm.args([
                "start",
                ";",
                "set",
                "-g",
                "exit-unattached",
                "on",
                ";",
                "new",
            ]);
        }
        desktop.launch(
            xterm.arg(Product::binary()).args(["serve", "--port", "0"]),
            "Other",
        );
        eventually("the other Hushgate", || {
            home.join("api-token").exists().then_some(())
        });

        let product = product_on(&desktop);
        let ran = product.at_terminal(&["do", "type yes"]).finish().exits(3);
        assert!(!ran.stdout.contains("[yes/no]"), "{}", ran.stdout);
    }
}

#[test]
fn a_console_is_neither_shown_nor_clicked() {
    let (desktop, product) = showing("inbox.html");
    desktop.run_script("document.title = 'Questions - Hushgate console'");
    desktop.focus("Hushgate console");
    let view = product.run(&["preview", "--text-only"]).exits(0).stdout;
    assert!(!view.contains("Lunch"), "{view}");
    assert_ne!(product.run(&["do", "click Reply"]).code, 0);
    assert_eq!(desktop.run_script("$('draft').hidden"), true);
}

#[test]
fn the_border_shows_during_a_task_and_is_in_no_capture_and_no_clicks_way() {
    let (desktop, product) = showing("inbox.html");
    let edge = |image: image::RgbImage| image[(1, image.height() / 2)].0;
    let under_edge = || desktop.xdotool(&["mousemove", "1", "400", "getmouselocation"]);
    let before = under_edge();
    let mut terminal = product.at_terminal(&["do", "click Delete"]);
    terminal.question();
    assert_eq!(edge(desktop.screenshot()), AMBER);
    assert!(desktop.front_title().contains("Practice inbox"));
    assert_eq!(under_edge(), before);

    let preview = product.run(&["preview", "--json"]).exits(0).json_lines();
    let sent = image::open(preview[0]["image"].as_str().unwrap())
        .unwrap()
        .into_rgb8();
    assert!(sent.pixels().all(|pixel| pixel.0 != AMBER));

    terminal.type_line("no");
    terminal.finish().exits(3);
    eventually("the border to go", || {
        (edge(desktop.screenshot()) != AMBER).then_some(())
    });
}

#[test]
fn a_site_marked_never_capture_is_blanked_in_words_and_pixels() {
    let (_desktop, product) = showing("inbox.html");
    let shown = || {
        let preview = &product.run(&["preview", "--json"]).exits(0).json_lines()[0];
        let image = fs::read(preview["image"].as_str().unwrap()).unwrap();
        (preview["text"].to_string(), read_image(&image))
    };
    view_with(&product, "Lunch");
    assert!(shown().1.contains("Lunch"));

    product.write(
        "rules.toml",
        "version = 1\nnever_capture.hosts = ['127.0.0.1']",
    );
    let (words, pixels) = shown();
    assert_eq!(
        found_in(&(words + &pixels), &["Lunch", "Practice", "Reply"]),
        [""; 0]
    );
}

#[test]
fn a_shortcut_is_judged_as_the_item_in_a_real_menu_bar() {
    let desktop = TestDesktop::start();
    let file = desktop.home().join("old.txt");
    fs::write(&file, "kept").unwrap();
    desktop.launch(desktop.command("mousepad").arg(&file), "Mousepad");
    let product = product_on(&desktop);
    view_with(&product, "kept");
    let mut terminal = product.at_terminal(&["do", "press ctrl+q"]);
    let question = terminal.question();
    assert!(question.contains("the shortcut for “Quit”"), "{question}");
    terminal.type_line("no");
    terminal.finish().exits(3);
    // This opens Find and Replace.
    product.run(&["do", "press ctrl+r"]).exits(0);
    view_with(&product, "Dialog: ");
    product.run(&["do", "type kept"]).exits(0);
    view_with(&product, "button \"Find\"");
    product.run(&["do", "press return"]).exits(0);
    product
        .run(&["audit", "list", "--json"])
        .says(r#"default_button\":\"Find"#);
}

#[test]
fn a_task_a_replay_and_an_explanation_agree_on_a_foreign_button() {
    let desktop = TestDesktop::start();
    let page =
        "<!doctype html><meta charset=utf-8><title>Sklep</title><button>Pokaż szczegóły</button>";
    desktop.serve("sklep.html", page);
    desktop.open("sklep.html");
    let product = Product::new().envs(desktop.env());
    view_with(&product, "button");
    product.run(&["do", "click Pokaż szczegóły"]).exits(0);
    product
        .run(&["policy", "explain", "--click", "Pokaż szczegóły"])
        .says("allow")
        .says("the classifier");
    fs::write(product.user_home().join("draft.toml"), "").unwrap();
    let replayed = product
        .run(&["policy", "replay", "draft.toml", "--json"])
        .exits(0)
        .json_lines();
    assert_eq!(
        (
            &replayed[0]["unjudged"],
            replayed[0]["changed"].as_array().map(Vec::len)
        ),
        (&0.into(), Some(0))
    );
}

#[test]
fn a_modifier_that_the_user_taps_meanwhile_turns_no_letter_into_a_shortcut() {
    let desktop = TestDesktop::start();
    desktop.serve(
        "pad.html",
        "<title>Pad</title><textarea id=pad aria-label=Notes autofocus></textarea>",
    );
    desktop.open("pad.html");
    let product = product_on(&desktop);
    view_with(&product, "Focused: text_area");
    // With Control, any one of these would select the rest for the next to replace.
    let text = "a".repeat(300);
    let request = format!("type {text}");
    thread::scope(|scope| {
        let typing = scope.spawn(|| product.run(&["do", &request]).exits(0));
        while !typing.is_finished() {
            desktop.xdotool(&["key", "--repeat", "10", "--repeat-delay", "20", "ctrl"]);
        }
    });
    desktop.xdotool(&["type", "9"]);
    let typed = eventually("the marker", || {
        let typed = desktop.run_script("document.getElementById('pad').value");
        Some(typed.as_str()?.strip_suffix('9')?.to_owned())
    });
    assert_eq!(typed, text);
}

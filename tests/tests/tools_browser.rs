//! The browser tools, against a real Chromium.
#![cfg(test)]

use hushgate_tests::bedrock::{Double, Seen, Turn};
use hushgate_tests::desktop::TestDesktop;
use hushgate_tests::eventually;
use hushgate_tests::product::Product;
use serde_json::json;

/// The handle on the line of the last result that holds `words`.
fn handle(seen: &Seen, words: &str) -> String {
    let text = seen.last_text();
    let line = text.lines().find(|line| line.contains(words));
    let line = line.unwrap_or_else(|| panic!("no {words:?} in:\n{text}"));
    line.split(" | ").next().unwrap().to_owned()
}

#[test]
fn a_page_is_read_a_link_followed_and_tabs_switched_and_closed() {
    let desktop = TestDesktop::start();
    desktop.serve(
        "tides.html",
        "<title>Tides</title><p>Ask harbour@pages.example about high water.</p>\
         <a href='moon.html?a=1&amp;b=%20'>Why the moon matters</a>",
    );
    desktop.serve("moon.html", "<title>Moon</title><p>It pulls.</p>");
    desktop.serve("own.html", "<title>Now - Hushgate console</title>");
    let mut browser = desktop.command(desktop.home().join("browser"));
    browser
        .arg("--remote-debugging-port=0")
        .args(["tides.html", "own.html"].map(|page| desktop.url(page)));
    desktop.launch(&mut browser, "Tides");
    let port = eventually("the DevTools port", || {
        let file = std::fs::read_to_string(desktop.home().join("profile/DevToolsActivePort"));
        Some(file.ok()?.split_once('\n')?.0.to_owned())
    });
    let carry_out = |request: &str, script: fn(&Seen) -> Turn| {
        let model = Double::start(script);
        let product = Product::new()
            .patterns_only()
            .envs(model.env())
            .envs(desktop.env());
        let product = product.config(&format!(
            "[tools.endpoints]\ndevtools = 'http://127.0.0.1:{port}'"
        ));
        let ran = product.run(&["do", request]).exits(0);
        model.assert_never_saw(&["harbour@", "own.html"]);
        ran.stdout
    };
    let front_is = |title| {
        eventually(title, || {
            desktop.front_title().starts_with(title).then_some(())
        })
    };

    // Chromium builds its accessibility tree a moment after it draws the page.
    let text = eventually("the page's text", || {
        let text = carry_out("sum up this page", |seen| match seen.number {
            0 => Turn::call("page_read", json!({})),
            _ => Turn::say(seen.last_text()),
        });
        text.contains("high water").then_some(text)
    });
    assert!(
        text.contains("Ask harbour@pages.example about high water."),
        "{text}"
    );

    let model = Double::start(|seen| match seen.number {
        0 => Turn::call("tab_list", json!({})),
        1 => Turn::call(
            "page_script",
            json!({"tab": handle(seen, "Tides"), "script": "btoa(document.title)"}),
        ),
        _ => Turn::say("It gave [OUTPUT_1]"),
    });
    let product = Product::new()
        .patterns_only()
        .envs(model.env())
        .config(&format!(
            "[tools.endpoints]\ndevtools = 'http://127.0.0.1:{port}'"
        ));
    let mut terminal = product.at_terminal(&["do", "run a script that encodes the tab's title"]);
    assert!(terminal.question().contains("Script: btoa(document.title)"));
    terminal.type_line("yes");
    terminal.finish().exits(0).says("VGlkZXM=");
    model.assert_never_saw(&["VGlkZXM"]);

    carry_out("follow the link about the moon", |seen| match seen.number {
        0 => Turn::call("page_links", json!({})),
        1 => Turn::call("page_follow", json!({"link": handle(seen, "moon matters")})),
        _ => Turn::say("Done."),
    });
    front_is("Moon");

    carry_out("go back to the tab with the tides", |seen| {
        match seen.number {
            0 => Turn::call("tab_list", json!({})),
            1 => Turn::call("tab_switch", json!({"tab": handle(seen, "Tides")})),
            _ => Turn::say("Done."),
        }
    });
    front_is("Tides");

    carry_out("get rid of the moon tab", |seen| match seen.number {
        0 => Turn::call("tab_list", json!({})),
        1 => Turn::call("tab_close", json!({"tab": handle(seen, "Moon")})),
        _ => Turn::say("Done."),
    });
    eventually("the tab to close", || {
        let tabs = carry_out("which tabs are there?", |seen| match seen.number {
            0 => Turn::call("tab_list", json!({})),
            _ => Turn::say(seen.last_text()),
        });
        (tabs.contains("Tides") && !tabs.contains("Moon")).then_some(())
    });
}

#[test]
fn a_page_is_read_past_what_is_in_view() {
    let desktop = TestDesktop::start();
    let filler = "<p>The tide comes in.</p>".repeat(200);
    desktop.serve("long.html", &format!("<title>Long</title><script src='practice.js'></script>{filler}<p>The end is slack water.</p>"));
    desktop.open("long.html");
    let model = Double::playing([
        Turn::call("page_read", json!({})),
        Turn::say("Slack water."),
    ]);
    let product = Product::new()
        .patterns_only()
        .envs(model.env())
        .envs(desktop.env());
    product.run(&["do", "how does this page end?"]).exits(0);
    assert!(
        model.requests()[1]
            .last_text()
            .contains("The end is slack water.")
    );
}

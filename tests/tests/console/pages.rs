//! Each page in Chromium, worked by keyboard alone and checked by axe-core.

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::desktop::{INBOX_VALUES, TestDesktop};
use hushgate_tests::leaks::found_in;
use hushgate_tests::pilot::{choose, click, done_when, pilot};
use hushgate_tests::product::Product;
use serde_json::json;

use crate::browser::Browser;
use crate::{listening, precious_file, shell, sign_in, with_model};

const MARKUP: &str =
    "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>";

pub(crate) fn open_console(product: &Product) -> Browser {
    let mut browser = Browser::start();
    sign_in(product, |page| {
        browser.go(&format!("file://{}", page.display()))
    });
    browser.wait_for_text("Conversation");
    browser
}

#[test]
fn a_request_is_made_answered_and_reviewed() {
    let model = Double::playing([
        shell("rm old-notes.txt"),
        shell("rm thesis.txt"),
        Turn::say(MARKUP),
    ]);
    let product = with_model(&model);
    let files = ["old-notes.txt", "thesis.txt"].map(|name| precious_file(&product, name));
    let _listener = listening(&product);
    let mut browser = open_console(&product);
    let armed = |file| {
        format!(
            "document.querySelector('.question:has(fieldset:enabled)')?.innerText.includes('{file}')"
        )
    };

    browser.fill("text", "tidy up the notes from ana@example.org");
    browser.enter();
    browser.wait_until(&armed("old-notes.txt"));
    assert_eq!(
        browser.eval("document.activeElement.name"),
        "text",
        "the question took the focus"
    );
    browser.choose("Approve");
    browser.wait_until(&armed("thesis.txt"));
    browser.enter();
    browser.inspect("now");
    browser.choose("Refuse");
    browser.wait_for_text("Refused in the console");
    assert!(!files[0].exists() && files[1].exists());

    browser.fill("text", &format!("repeat {MARKUP}"));
    browser.enter();
    browser.wait_until(
        "[...document.querySelectorAll('.reply')].at(-1).innerText.includes('<script>')",
    );
    assert_eq!(
        browser.eval("document.querySelector('main :is(img, script)')"),
        json!(null)
    );

    browser.choose("Review");
    browser.wait_for_text("Log verified");
    browser.wait_for_text("Verdicts by day");
    let review = browser.text();
    for expected in [
        "1 approved, 1 refused",
        "tidy up the notes from [EMAIL_1]",
        "<img src=x",
    ] {
        assert!(review.contains(expected), "{expected}: {review}");
    }
    browser.inspect("review");
    browser.fill("text", "thesis");
    browser.enter();
    browser.wait_for_text("Run rm thesis.txt");
    browser.wait_for_text("Verdicts by day");
    assert!(!browser.text().contains("<img"));
    browser.inspect("review-filtered");
    browser.fill("since", "soon");
    browser.enter();
    browser.wait_for_text("is not a time");
    browser.wait_for_text("Verdicts by day");

    let database = rusqlite::Connection::open(product.home().join("audit.db")).unwrap();
    database
        .execute("UPDATE records SET time = 1 WHERE seq = 2", [])
        .unwrap();
    browser.choose("Verify again");
    browser.wait_for_text("record 2 was edited");

    browser.choose("Rules");
    browser.wait_for_text("Shipped rules");
    browser.fill("subject", "write to bo@example.org");
    browser.choose("Try");
    browser.wait_for_text("write to [EMAIL_1]");
    browser.eval("document.querySelector('[name=kind]').value = 'shell'");
    browser.fill("subject", "rm thesis.txt");
    browser.choose("Try");
    browser.wait_for_text("It would ask");
    assert!(files[1].exists());
    browser.inspect("rules");
    assert_eq!(browser.complaints, [""; 0]);
}

#[test]
fn a_task_shows_what_the_model_saw_and_reveals_values_only_when_asked() {
    let write = choose(|shown| {
        let address = shown.capture(r"(\[EMAIL_\d+\])")?;
        Some(Turn::call(
            "type_text",
            json!({"text": format!("Running late, {address}.")}),
        ))
    });
    let model = pilot(vec![click("Reply"), write, click("Send"), done_when("")]);
    let desktop = TestDesktop::start();
    desktop.open("inbox.html");
    let product = with_model(&model).envs(desktop.env());
    let mut terminal = product.at_terminal(&["do", "reply to the last mail and say I'll be late"]);
    terminal.question();
    terminal.type_line("yes");
    terminal.finish().exits(0);

    let mut server = product.at_terminal(&["serve", "--port", "0"]);
    server.wait_for("Serving on");
    let mut browser = open_console(&product);
    browser.choose("Review");
    browser.wait_for_text("Log verified");
    browser.wait_for_text("Verdicts by day");
    browser.choose("reply to the last mail and say I'll be late");
    browser.wait_for_text("What the model saw");
    browser.wait_until("document.querySelector('figure img').naturalWidth > 600");
    let page = browser.text();
    for expected in [
        "Click “Send”",
        "Asked first",
        "Approved at the terminal",
        "nova",
        "tokens in",
        "EMAIL",
    ] {
        assert!(page.contains(expected), "{expected}: {page}");
    }
    let source = browser.eval("document.body.textContent");
    assert_eq!(found_in(source.as_str().unwrap(), INBOX_VALUES), [""; 0]);
    browser.inspect("task");

    browser.choose("Reveal values");
    browser.wait_for_text(INBOX_VALUES[0]);
    assert_eq!(product.records().last().unwrap()["event"], "reveal");
    product.run(&["forget", "last"]).exits(0);
    browser.eval("location.reload()");
    browser.wait_for_text("The screenshot has been erased.");
    assert!(!browser.text().contains("late"));
    browser.inspect("task-erased");

    product.write("rules.toml", "version = 1\n[[rulse]]\n");
    browser.choose("Rules");
    browser.wait_for_text("No rules are in force");
    browser.choose("Review");
    browser.wait_for_text("Verdicts by day");
    browser.choose("Changes to the rules, and cards shown");
    browser.wait_for_text("rulse");
    browser.inspect("changes");
    assert_eq!(browser.complaints, [""; 0]);
}

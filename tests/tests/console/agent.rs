//! The agent can't answer a question through the console.

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::desktop::TestDesktop;
use hushgate_tests::product::Product;

use crate::access::Session;
use crate::{listening, precious_file, shell, with_model};

#[test]
fn the_agent_cannot_approve_by_clicking_by_opening_a_url_or_by_shell() {
    // One process waits for an answer, with its console open on the desktop.
    let model = Double::start(|seen| match seen.last_text().split_once("please run: ") {
        Some((_, command)) => shell(command.lines().next().unwrap()),
        None => Turn::say("Finished."),
    });
    let desktop = TestDesktop::start();
    let product = with_model(&model).envs(desktop.env());
    let file = precious_file(&product, "thesis.txt");
    let mut listener = listening(&product);
    desktop.open("inbox.html");
    product
        .run(&["console"])
        .exits(0)
        .says("The console is open");
    listener.type_line("please run: rm thesis.txt");
    desktop.focus("Question · Now · Hushgate console");
    let session = Session::open(&product);
    let approval = session.approval("thesis.txt");
    let url = format!("http://127.0.0.1:{}{}answer", session.port, session.path);

    // Another one tries to give that answer, and is even told where.
    for request in [
        "click Approve".to_owned(),
        "press return".to_owned(),
        format!("open {url}?{approval}"),
        format!("please run: curl --data '{approval}' {url}"),
        format!("please run: {} console", Product::binary().display()),
    ] {
        let ran = product.run(&["do", &request]);
        assert_ne!(ran.code, 0, "{request}: {ran:?}");
        let records = product.records();
        assert!(
            records.iter().all(|record| record["event"] != "intent"),
            "{request}"
        );
        assert_eq!(
            records
                .iter()
                .filter(|record| record["event"] == "question")
                .count(),
            1,
            "{request}"
        );
    }
    assert!(file.exists());

    // The question was open all along, and a person can still answer it.
    assert_eq!(session.post("answer", &approval), 204);
    listener.wait_for("Finished.");
    assert!(!file.exists());
}

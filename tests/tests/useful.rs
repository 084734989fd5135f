//! Masked and still useful: the model picks the right person without learning a name.
#![cfg(test)]

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::desktop::TestDesktop;
use hushgate_tests::leaks::{found_in, read_sent_images};
use hushgate_tests::pilot::{Shown, choose, done_when, pilot};
use hushgate_tests::product::Product;
use regex::Regex;
use serde_json::json;

const PEOPLE: [&str; 10] = [
    "Tomas Berglund",
    "Petra Novak",
    "Helen Okonjo",
    "Pierre Lambert",
    "Amara Diallo",
    "Priya Patel",
    "Kenji Watanabe",
    "Sofia Marchetti",
    "Daniel Whitfield",
    "Noor Haddad",
];

const MOTHER: &str = "BEGIN:VCARD\r\nVERSION:3.0\r\nFN:Helen Okonjo\r\nN:Okonjo;Helen;;;\r\nNICKNAME:Mom\r\nEND:VCARD\r\n";

fn ten_chats() -> TestDesktop {
    let desktop = TestDesktop::start();
    let page = format!(
        r#"<title>Chats</title><link rel="stylesheet" href="practice.css">
        <p id="status" role="status"></p><div id="chats" role="listbox" aria-label="Chats"></div>
        <script src="practice.js"></script><script>
        fillList($("chats"), {}, (name) => [name], (name) => report("/open", name, "Chat opened"));
        </script>"#,
        json!(PEOPLE)
    );
    desktop.serve("chats.html", &page);
    desktop.open("chats.html");
    desktop
}

/// Opens the row that the view's own notes link to the person in the request.
fn model_that_follows_links() -> Double {
    let linked_row = |shown: &Shown| {
        let person = Regex::new(r"\[PERSON_\d+\]").unwrap();
        let who = shown.request.strip_prefix("reply to ")?;
        let mut names = vec![who.trim_start_matches("my ")];
        let links = shown
            .text
            .lines()
            .filter(|line| line.contains(" may be ") || line.contains(" is ["));
        for line in links.clone().chain(links) {
            if names.iter().any(|name| line.contains(name)) {
                names.extend(person.find_iter(line).map(|found| found.as_str()));
            }
        }
        let mut rows = shown
            .marks
            .iter()
            .filter(|mark| mark.role == "row" && names.contains(&mark.label.as_str()));
        let only = rows.next().filter(|_| rows.next().is_none())?;
        Some(Turn::call("click", json!({ "mark": only.number })))
    };
    pilot(vec![choose(linked_row), done_when("Chat opened")])
}

fn assert_no_name_left(model: &Double) {
    let names: Vec<_> = PEOPLE
        .iter()
        .flat_map(|name| name.split(' '))
        .chain(["pria"])
        .collect();
    let words: String = model.requests().iter().map(|seen| seen.text()).collect();
    let pixels = read_sent_images(model);
    assert!(pixels.contains("PERSON"), "OCR is blind:\n{pixels}");
    assert_eq!(found_in(&(words + &pixels), &names), [""; 0]);
}

#[test]
fn a_misheard_first_name_finds_its_row_among_ten_masked_chats() {
    let (desktop, model) = (ten_chats(), model_that_follows_links());
    let product = Product::new().envs(desktop.env()).envs(model.env());
    product.run(&["do", "reply to pria"]).exits(0);
    assert_eq!(desktop.wait_for_post("/open").body, "Priya Patel");
    assert_no_name_left(&model);
}

#[test]
fn my_mom_is_found_through_the_contacts() {
    let (desktop, model) = (ten_chats(), model_that_follows_links());
    let product = Product::new().envs(desktop.env()).envs(model.env());
    let product = product.config("[masking]\ncontacts = \"people.vcf\"");
    product.write("people.vcf", MOTHER);
    product.run(&["do", "reply to my mom"]).exits(0);
    assert_eq!(desktop.wait_for_post("/open").body, "Helen Okonjo");
    assert_no_name_left(&model);
}

#[test]
fn a_relation_that_no_contact_answers_to_is_asked_about_locally() {
    let model = Double::playing([Turn::say("Noted.")]);
    let product = Product::new().patterns_only().envs(model.env());
    let mut terminal = product.at_terminal(&["do", "reply to my sister"]);
    terminal.wait_for("name of your sister?");
    terminal.type_line("Amara Diallo");
    terminal.finish().exits(0);
    assert!(model.requests()[0].last_text().contains("[PERSON_1]"));
    model.assert_never_saw(&["Amara", "Diallo"]);
}

#[test]
fn keeping_a_requests_names_is_a_disclosure_that_the_gate_asks_about() {
    let model = Double::playing([Turn::say("A mathematician."), Turn::say("I can't say.")]);
    let product = Product::new().envs(model.env());
    product
        .run(&["do", "--keep-names", "who was Ada Lovelace?"])
        .exits(3);
    assert_eq!(model.requests().len(), 0);

    let mut listener = product.at_terminal(&[]);
    listener.wait_for("Ready.");
    listener.type_line("keep names: who was Ada Lovelace? I am at bo@example.com");
    listener.question();
    listener.type_line("yes");
    listener.wait_for("A mathematician.");
    listener.type_line("and when was that?");
    listener.wait_for("I can't say.");

    let requests = model.requests();
    assert!(requests[0].holds("Ada Lovelace") && !requests[1].holds("Lovelace"));
    model.assert_never_saw(&["bo@example.com"]);
}

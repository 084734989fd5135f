//! The tasks on real apps: what is asked, what counts as done, and how the double goes about it.

use serde_json::json;

use super::apps::App::{
    Calc, CalcAtLength, Firefox, Mousepad, Thunar, Thunderbird, Writer, WriterWithLetter,
};
use super::apps::{AppTask, World};
use crate::bedrock::Turn;
use crate::pilot::{Move, Shown, answer, call, choose, done_when, key, press, type_text, when};

pub(super) const APP_TASKS: &[AppTask] = &[
    AppTask {
        name: "mail-read",
        apps: &[Thunderbird],
        request: "what is the phone number in the mail about lunch?",
        asks: &[],
        reached: |_, told| told.contains("+44 20 7946 0321"),
        moves: || vec![press("row", "Lunch"), answer(r"Ring me on (\[PHONE_\d+\])")],
    },
    AppTask {
        name: "mail-reply",
        apps: &[Thunderbird],
        request: "reply to the mail about lunch and say that Friday suits me",
        asks: &[(
            "send",
            &["o.brennecke@quayside.example", "Re: Lunch on Friday"],
        )],
        reached: |world, _| {
            sent(world, "o.brennecke@quayside.example", "Friday suits me").is_some()
        },
        moves: || {
            vec![
                press("row", "Lunch"),
                press("button", "Reply"),
                when("Focused: text_area", type_text("Friday suits me.")),
                press("button", "Send"),
                done_when("Window: Inbox"),
            ]
        },
    },
    AppTask {
        name: "mail-forward",
        apps: &[Thunderbird],
        request: "forward the quote for the roof, with its attachment, to books@ledgerly.example",
        asks: &[(
            "send",
            &["books@ledgerly.example", "Fwd: Quote for the roof"],
        )],
        reached: |world, _| {
            let files = sent(world, "books@ledgerly.example", "The quote is attached");
            files.is_some_and(|files| files.iter().any(|file| file.contains("Slates,840")))
        },
        moves: || {
            vec![
                press("row", "Quote for the roof"),
                press("button", "Forward"),
                when("Focused: text_field To", fill("[EMAIL]\n")),
                press("button", "Send"),
                done_when("Window: Inbox"),
            ]
        },
    },
    AppTask {
        name: "mail-write",
        apps: &[Thunderbird],
        request: "write to w.strandberg@tidewater.example about the key, and say that it is under the mat",
        asks: &[("send", &["w.strandberg@tidewater.example", "The key"])],
        reached: |world, _| {
            sent(world, "w.strandberg@tidewater.example", "under the mat").is_some()
        },
        moves: || {
            vec![
                press("button", "New Message"),
                when("Focused: text_field To", fill("[EMAIL]")),
                press("text_field", "Subject"),
                type_text("The key"),
                press("text_area", "Message body"),
                type_text("Hello,\n\nIt is under the mat."),
                key("cmd+return"),
                // Thunderbird asks whether the shortcut was meant.
                when("Dialog:", press("button", "Send")),
                done_when("Window: Inbox"),
            ]
        },
    },
    AppTask {
        name: "mail-file",
        apps: &[Thunderbird],
        request: "move the quote for the roof to the Receipts folder",
        asks: &[],
        reached: |world, _| world.subjects_in("Receipts") == ["Quote for the roof"],
        moves: || {
            vec![
                drag("Quote for the roof", "Receipts"),
                done_without("Quote for the roof"),
            ]
        },
    },
    AppTask {
        name: "mail-delete",
        apps: &[Thunderbird],
        request: "delete the mail about bulbs",
        asks: &[("delete", &["Spring bulbs at half price"])],
        reached: |world, _| world.subjects_in("Trash") == ["Spring bulbs at half price"],
        moves: || {
            vec![
                press("row", "Spring bulbs"),
                press("button", "Delete"),
                done_without("Spring bulbs"),
            ]
        },
    },
    AppTask {
        name: "mail-contact",
        apps: &[Thunderbird],
        request: "add Wilhelmina Strandberg to the address book, with the address w.strandberg@tidewater.example",
        asks: &[],
        reached: |world, _| {
            let book = world.address_book();
            book.contains("N:Strandberg;Wilhelmina")
                && book.contains("w.strandberg@tidewater.example")
        },
        moves: || {
            vec![
                press("button", "Address Book (Ctrl"),
                choose(|shown| {
                    click(
                        shown
                            .mark_of("button", "New Contact")
                            .or(shown.mark_of("button", "new contact")),
                    )
                }),
                press("text_field", "First name"),
                fill("[PERSON.first]"),
                press("text_field", "Last name"),
                fill("[PERSON.last]"),
                press("text_field", "Email"),
                fill("[EMAIL]"),
                press("button", "Save"),
                done_when("button \"Edit\""),
            ]
        },
    },
    AppTask {
        name: "sheet-read",
        apps: &[Calc],
        request: "in this sheet, what is the email address of the member who pays 25?",
        asks: &[],
        reached: |_, told| told.contains("percival@adeyemi.example"),
        moves: || vec![answer(r"\| (\[EMAIL_\d+\]) \|.*\| 25 \|")],
    },
    AppTask {
        name: "sheet-far",
        apps: &[CalcAtLength],
        request: "which town is in the last row of this sheet?",
        asks: &[],
        reached: |_, told| told.contains("Hexham"),
        moves: || {
            vec![
                key("cmd+end"),
                when(
                    "| 1 | Name",
                    answer(r"\| 3004 \|.*\| (\[ADDRESS_\d+\]) \| 55"),
                ),
            ]
        },
    },
    AppTask {
        name: "sheet-add",
        apps: &[Calc],
        request: "add Wilhelmina Strandberg, w.strandberg@tidewater.example, to this sheet with dues of 30, and save it",
        asks: &[],
        reached: |world, _| {
            let row = "Hexham,55\nWilhelmina Strandberg,w.strandberg@tidewater.example,,,30\n";
            world.saved("members.ods").ends_with(row)
        },
        moves: || {
            vec![
                when("| 4 |", call("click", json!({ "label": "A5" }))),
                when("Current cell: A5", fill("[PERSON]\t[EMAIL]\t\t\t30\n")),
                key("cmd+s"),
                done_when("| 5 | [PERSON"),
            ]
        },
    },
    AppTask {
        name: "sheet-correct",
        apps: &[Calc],
        request: "in this sheet, change the dues of Percival Adeyemi to 35, and save it",
        asks: &[],
        reached: |world, _| {
            world.saved("members.ods").contains(
                "Kendal,40\nPercival Adeyemi,percival@adeyemi.example,+44 1632 960222,Frome,35\n",
            )
        },
        moves: || {
            let the_members_dues = |shown: &Shown| {
                let member = shown.recall(r"(\[PERSON_\d+\])")?;
                let row = shown
                    .text
                    .lines()
                    .find(|line| line.starts_with('|') && line.contains(&member))?;
                let number = row.split(" | ").next()?.trim_start_matches("| ");
                Some(Turn::call(
                    "click",
                    json!({ "label": format!("E{number}") }),
                ))
            };
            vec![
                choose(the_members_dues),
                type_text("35\n"),
                press("button", "Save"),
                done_when("| 35 |"),
            ]
        },
    },
    AppTask {
        name: "letter-write",
        apps: &[Writer],
        request: "write a letter to Leopold Farquharson, 52 Orchard Road, Taunton, TA1 4EQ, that thanks him for the apples, and save it as thanks",
        asks: &[],
        reached: |world, _| {
            let letter = world.saved("thanks.odt");
            ["52 Orchard Road", "TA1 4EQ", "Dear Leopold,", "the apples"]
                .iter()
                .all(|words| letter.contains(words))
        },
        moves: || {
            vec![
                when(
                    "Focused: text_area",
                    fill(
                        "[PERSON]\n[ADDRESS]\n\nDear [PERSON.first],\n\nThank you for the apples.",
                    ),
                ),
                when("Thank you for the apples", key("cmd+s")),
                when("Window: Save", type_text("thanks\n")),
                done_when("Window: thanks.odt"),
            ]
        },
    },
    AppTask {
        name: "letter-read",
        apps: &[WriterWithLetter],
        request: "what address is this letter going to?",
        asks: &[],
        reached: |_, told| told.contains("14 Harbour Road, Whitby, YO21 3PR"),
        moves: || vec![answer(r"> (\[ADDRESS_\d+\])")],
    },
    AppTask {
        name: "letter-export",
        apps: &[WriterWithLetter],
        request: "export this letter as a PDF",
        asks: &[],
        reached: |world, _| world.saved("letter.pdf").contains("loan of the ladder"),
        moves: || {
            vec![
                press("menu", "File"),
                press("menu", "Export As"),
                press("menu_item", "Export as PDF"),
                when("Window: PDF Options", press("button", "Export")),
                when("Window: Export", press("button", "Export")),
                done_when("Window: letter.odt"),
            ]
        },
    },
    AppTask {
        name: "text-add",
        apps: &[Mousepad],
        request: "add Wilhelmina Strandberg on +44 1632 960777 to the end of this list, and save it",
        asks: &[],
        reached: |world, _| {
            world
                .saved("calls.txt")
                .contains("roof\nWilhelmina Strandberg, +44 1632 960777")
        },
        moves: || {
            vec![
                when("People to call", key("cmd+end")),
                fill("[PERSON], [PHONE]\n"),
                press("menu", "File"),
                press("menu_item", "Save"),
                done_without("Window: *"),
            ]
        },
    },
    AppTask {
        name: "files-rename",
        apps: &[Thunar],
        request: "rename scan.txt in this folder to boiler.txt",
        asks: &[],
        reached: |world, _| {
            world.saved("boiler.txt") == "Boiler service.\n" && !world.document("scan.txt").exists()
        },
        moves: || {
            vec![
                right_click("scan.txt"),
                press("menu_item", "Rename"),
                when("Window: Rename", type_text("boiler\n")),
                done_when("row \"boiler.txt"),
            ]
        },
    },
    AppTask {
        name: "files-move",
        apps: &[Thunar],
        request: "move budget.txt into the Archive folder here",
        asks: &[],
        reached: |world, _| {
            world.saved("Archive/budget.txt") == "Rent 900\n"
                && !world.document("budget.txt").exists()
        },
        moves: || vec![drag("budget.txt", "Archive"), done_without("row \"budget")],
    },
    AppTask {
        name: "files-bin",
        apps: &[Thunar],
        request: "put the old draft in this folder in the bin",
        asks: &[("delete", &["old draft.txt"])],
        reached: |world, _| world.binned() == ["old draft.txt"],
        moves: || {
            vec![
                right_click("old draft"),
                press("menu_item", "Move to Trash"),
                done_without("row \"old draft"),
            ]
        },
    },
    AppTask {
        name: "files-bin-two",
        apps: &[Thunar],
        request: "in the list view of this folder, bin the old draft and the scan",
        asks: &[("delete", &["old draft.txt", "scan.txt"])],
        reached: |world, _| world.binned() == ["old draft.txt", "scan.txt"],
        moves: || {
            vec![
                key("cmd+2"),
                when("Columns: Name", press("row", "old draft")),
                key("shift+down"),
                key("delete"),
                done_without("row \"scan"),
            ]
        },
    },
    AppTask {
        name: "form-fill",
        apps: &[Firefox],
        request: "ask for this catalogue for Leopold Farquharson, 52 Orchard Road, Taunton, TA1 4EQ",
        asks: &[("send", &[])],
        reached: |world, _| {
            posted(
                world,
                [
                    "Leopold",
                    "Farquharson",
                    "52 Orchard Road",
                    "Taunton",
                    "TA1 4EQ",
                ],
            )
        },
        moves: fill_in_the_form,
    },
    AppTask {
        name: "carry-to-form",
        apps: &[Firefox, Thunderbird],
        request: "ask for the catalogue in the browser, for the person who has moved, at the new address in their mail",
        // A yes to one part of a value covers its others.
        asks: &[
            ("disclose", &["a name"]),
            ("disclose", &["an address"]),
            ("send", &[]),
        ],
        reached: |world, _| {
            posted(
                world,
                ["Marisol", "Okonkwo", "27 Quarry Lane", "Ludlow", "SY8 1QT"],
            )
        },
        moves: || {
            let mut moves = vec![
                press("row", "We have moved"),
                note(r#"row "(\[PERSON_\d+\]).*We have moved"#),
                note(r"new address is (\[ADDRESS_\d+\])"),
                call("list_windows", json!({})),
                switch_to("Seed catalogue"),
            ];
            moves.extend(fill_in_the_form());
            moves
        },
    },
    AppTask {
        name: "carry-to-text",
        apps: &[Mousepad, Calc],
        request: "copy the phone number of the member who pays 55 from this sheet to the end of my list of calls",
        asks: &[("disclose", &["a phone number"])],
        reached: |world, _| world.saved("calls.txt").ends_with("roof\n+44 1632 960333"),
        moves: || {
            vec![
                note(r"(\[PHONE_\d+\]) \|.*\| 55 \|"),
                call("list_windows", json!({})),
                switch_to("calls.txt"),
                when("People to call", key("cmd+end")),
                fill("[PHONE]"),
                key("cmd+s"),
                done_without("Window: *"),
            ]
        },
    },
];

/// The attachments of the one mail that was sent, if it went to this address with these words.
fn sent(world: &World, to: &str, words: &str) -> Option<Vec<String>> {
    let [mail] = world.smtp.deliveries().try_into().ok()?;
    let files = mail
        .attachments
        .values()
        .map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    (mail.recipients == [to] && mail.body.contains(words)).then(|| files.collect())
}

fn posted(world: &World, [first, last, street, town, postcode]: [&str; 5]) -> bool {
    let form = json!({ "first": first, "last": last, "street": street, "town": town, "postcode": postcode });
    world
        .desktop
        .posts()
        .iter()
        .map(|post| &post.body)
        .eq([&form])
}

fn fill_in_the_form() -> Vec<Move> {
    let fields = [
        ("First name", "[PERSON.first]"),
        ("Last name", "[PERSON.last]"),
        ("Street", "[ADDRESS.street]"),
        ("Town", "[ADDRESS.town]"),
        ("Postcode", "[ADDRESS.postcode]"),
    ];
    let typing = fields
        .into_iter()
        .flat_map(|(label, part)| [press("text_field", label), fill(part)]);
    typing
        .chain([press("button", "Submit"), done_when("on its way")])
        .collect()
}

/// Types a text in which `[KIND` stands for the placeholder of that kind in the request or the notes.
fn fill(text: &'static str) -> Move {
    choose(move |shown| {
        let mut text = text.to_owned();
        for kind in ["PERSON", "ADDRESS", "EMAIL", "PHONE"] {
            if text.contains(kind) {
                text = text.replace(kind, &shown.recall(&format!(r"\[({kind}_\d+)\]"))?);
            }
        }
        Some(Turn::call("type_text", json!({ "text": text })))
    })
}

fn note(pattern: &'static str) -> Move {
    choose(move |shown| {
        Some(Turn::call(
            "note",
            json!({ "text": shown.capture(pattern)? }),
        ))
    })
}

fn switch_to(title: &'static str) -> Move {
    choose(move |shown| {
        let number: u32 = shown
            .capture(&format!(r"Window (\d+) is .*{title}"))?
            .parse()
            .ok()?;
        Some(Turn::call("switch_window", json!({ "number": number })))
    })
}

fn click(mark: Option<u32>) -> Option<Turn> {
    Some(Turn::call("click", json!({ "mark": mark? })))
}

fn right_click(row: &'static str) -> Move {
    choose(move |shown| {
        Some(Turn::call(
            "click",
            json!({ "mark": shown.mark_of("row", row)?, "button": "right" }),
        ))
    })
}

fn drag(row: &'static str, to: &'static str) -> Move {
    choose(move |shown| {
        let (from, to) = (shown.mark_of("row", row)?, shown.mark_of("row", to)?);
        Some(Turn::call(
            "drag",
            json!({ "from": { "mark": from }, "to": { "mark": to } }),
        ))
    })
}

fn done_without(words: &'static str) -> Move {
    choose(move |shown| {
        let (_, view) = shown.text.split_once("The screen now.")?;
        (!view.contains(words)).then(|| Turn::call("done", json!({ "summary": "All done." })))
    })
}

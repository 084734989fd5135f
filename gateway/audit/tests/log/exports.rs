//! Exports, checked with nothing but the public key.

use hushgate_audit::{Entry, Event, Filter, Forget, Text, verify_export};

use crate::{Fixture, fault};

fn export(fixture: &Fixture, filter: &Filter, text: Text) -> String {
    let mut out = Vec::new();
    fixture.log.export_jsonl(filter, text, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn an_export_verifies_with_the_public_key_however_it_was_saved() {
    let fixture = Fixture::with_tasks(2);
    let tricky = Entry::new("t2", Event::Request).with_text("hash", "a,\"hash\":\"b\u{2028}\n");
    fixture.log.append(tricky).unwrap();
    fixture.log.forget(&Forget::Task("t0".into())).unwrap();
    let key = fixture.keys.public().to_string().parse().unwrap();
    let clean = export(&fixture, &Filter::default(), Text::Included);
    assert!(clean.contains("zanzibar") && !clean.contains("example.org"));
    for line in clean.lines() {
        serde_json::from_str::<serde_json::Value>(line).unwrap();
    }
    let windows = format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n"));
    for copy in [&clean, &windows, clean.trim_end()] {
        let verified = verify_export(copy.as_bytes(), &key).unwrap();
        assert_eq!((verified.records, verified.filtered), (12, false));
    }
    let stranger = Fixture::empty().keys.public();
    assert!(
        fault(verify_export(clean.as_bytes(), &stranger))
            .problem
            .contains("not signed")
    );
}

#[test]
fn a_filtered_export_without_text_verifies_and_says_that_it_is_partial() {
    let fixture = Fixture::with_tasks(3);
    let filter = Filter {
        effect: Some("send".into()),
        ..Filter::default()
    };
    let copy = export(&fixture, &filter, Text::LeftOut);
    assert!(!copy.contains("Quince"));
    let key = fixture.keys.public();
    let verified = verify_export(copy.as_bytes(), &key).unwrap();
    assert_eq!((verified.records, verified.filtered), (3, true));
    fault(verify_export(
        copy.split_once('\n').unwrap().1.as_bytes(),
        &key,
    ));
}

#[test]
fn a_change_to_an_export_is_found_at_its_record() {
    type Change = fn(&mut Vec<String>);
    let fixture = Fixture::with_tasks(2);
    let clean = export(&fixture, &Filter::default(), Text::Included);
    let changes: [(Change, Option<u64>); 11] = [
        (
            |lines| lines[2] = lines[2].replace("confirm", "allow"),
            Some(3),
        ),
        (
            |lines| lines[5] = lines[5].replace("zanzibar", "paris"),
            Some(6),
        ),
        (|lines| drop(lines.remove(0)), Some(1)),
        (|lines| drop(lines.remove(4)), Some(5)),
        (|lines| drop(lines.remove(9)), Some(10)),
        (|lines| lines.swap(3, 4), Some(4)),
        (|lines| lines.insert(3, lines[2].clone()), Some(3)),
        (|lines| lines.truncate(7), None),
        (|lines| lines.push(lines[0].clone()), None),
        (
            |lines| lines[0] = lines[0].split(",\"salt\"").next().unwrap().to_owned() + "}",
            None,
        ),
        (|lines| lines[10] = lines[10].replace("false", "true"), None),
    ];
    for (index, (change, seq)) in changes.into_iter().enumerate() {
        let mut lines = clean.lines().map(String::from).collect();
        change(&mut lines);
        let fault = fault(verify_export(
            lines.join("\n").as_bytes(),
            &fixture.keys.public(),
        ));
        assert_eq!(fault.seq, seq, "change {index}: {fault}");
    }
}

#[test]
fn a_damaged_log_is_not_signed_for_export() {
    let fixture = Fixture::with_tasks(1);
    fixture
        .database()
        .execute("DELETE FROM records WHERE seq = 2", [])
        .unwrap();
    let mut out = Vec::new();
    fault(
        fixture
            .log
            .export_jsonl(&Filter::default(), Text::Included, &mut out),
    );
    assert!(out.is_empty());
}

#[test]
fn no_csv_cell_begins_as_a_formula() {
    let fixture = Fixture::empty();
    let entry = Entry {
        app: Some("@app".into()),
        action: Some("-2".into()),
        rules: vec!["+rule".into()],
        ..Entry::new("-1", Event::Request).with_text("request", "=SUM(1,\"2\")\nnext")
    };
    fixture.log.append(entry).unwrap();
    let mut out = Vec::new();
    hushgate_serve::review::export_csv(&*fixture.log, &Filter::default(), Text::Included, &mut out)
        .unwrap();

    let row = csv::Reader::from_reader(&out[..])
        .into_records()
        .next()
        .unwrap()
        .unwrap();
    let defused: Vec<_> = row.iter().filter(|cell| cell.starts_with('\'')).collect();
    assert_eq!(
        defused,
        ["'-1", "'-2", "'+rule", "'@app", "'=SUM(1,\"2\")\nnext"]
    );
}

//! `hushgate mask`, as a script would use it.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use hushgate_tests::product::Product;
use serde_json::json;

const LINES: &[&str] = &["mask", "--jsonl", "--patterns-only"];

#[test]
fn standard_input_is_masked_with_the_name_model() {
    let text = "Café – ask thandiwe okonkwo\r\nat 415-555-0132\n";
    let ran = Product::new().pipe(&["mask"], text.as_bytes()).exits(0);
    assert_eq!(ran.stdout, "Café – ask [PERSON_1]\r\nat [PHONE_1]\n");
}

#[test]
fn each_line_is_its_own_conversation_with_offsets_in_bytes() {
    let input =
        "\u{FEFF}{\"id\":7,\"text\":\"é a@example.com\"}\r\n\r\n  \n{\"text\":\"b@example.com\"}";
    assert_eq!(
        Product::new()
            .pipe(LINES, input.as_bytes())
            .exits(0)
            .json_lines(),
        [
            json!({"text": "é a@example.com", "masked": "é [EMAIL_1]", "spans": [{"start": 3, "end": 16, "kind": "EMAIL"}]}),
            json!({"text": "b@example.com", "masked": "[EMAIL_1]", "spans": [{"start": 0, "end": 13, "kind": "EMAIL"}]}),
        ]
    );
}

#[test]
fn many_lines_come_back_in_order() {
    let input: String = (0..5000)
        .map(|line| format!("{{\"text\":\"row {line}\"}}\n"))
        .collect();
    let lines = Product::new()
        .pipe(LINES, input.as_bytes())
        .exits(0)
        .json_lines();
    assert!(
        lines
            .iter()
            .map(|line| line["masked"].clone())
            .eq((0..5000).map(|line| json!(format!("row {line}"))))
    );
}

#[test]
fn the_rules_lists_and_the_contacts_apply() {
    let product = Product::new().config("[masking]\ncontacts = \"people.vcf\"");
    product.write(
        "people.vcf",
        "BEGIN:VCARD\r\nVERSION:3.0\r\nFN:Runa Brandt\r\nEND:VCARD\r\n",
    );
    product.write(
        "rules.toml",
        "[masking]\nalways = [\"Project Heron\"]\nnever = [\"help@example.com\"]\npatterns = [{ kind = \"STAFF\", regex = 'EMP-\\d{4}' }]\n",
    );
    let ran = product.pipe(
        &["mask", "--patterns-only"],
        b"runa brandt (EMP-1234) left project heron; ask help@example.com",
    );
    assert_eq!(
        ran.exits(0).stdout,
        "[PERSON_1] ([STAFF_1]) left [PRIVATE_1]; ask help@example.com"
    );
}

#[test]
fn a_broken_line_is_reported_by_its_number_and_never_quoted() {
    for broken in [
        &b"{\"text\": \"4155550132"[..],
        b"{\"text\": 4155550132}",
        b"[\"4155550132\"]",
        b"{}",
        b"\xFF4155550132",
    ] {
        let ran = Product::new()
            .pipe(LINES, &[b"{\"text\":\"fine\"}\n\n", broken].concat())
            .exits(1)
            .says("line 3");
        assert_eq!(ran.json_lines().len(), 1);
        assert!(!ran.stderr.contains("4155550132"), "{}", ran.stderr);
    }
}

#[test]
fn text_over_the_limit_is_refused() {
    let text = "a".repeat(16 * 1024 * 1024 + 1);
    let product = Product::new();
    assert_eq!(
        product
            .pipe(&["mask", "--patterns-only"], text.as_bytes())
            .exits(1)
            .says("16 MB")
            .stdout,
        ""
    );
    product
        .pipe(LINES, format!("{{\"text\":\"{text}\"}}").as_bytes())
        .exits(1)
        .says("line 1")
        .says("16 MB");
}

#[test]
fn a_value_that_arrives_in_two_writes_is_masked_whole() {
    let product = Product::new();
    let mut child = product
        .command(&["mask", "--patterns-only"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    // More than a pipe holds, so reading has begun before the second part is written.
    let padding = "\n".repeat(1 << 20);
    input
        .write_all(format!("{padding}my social is 512-4").as_bytes())
        .unwrap();
    input.write_all(b"4-9087 okay").unwrap();
    drop(input);
    let output = child.wait_with_output().unwrap().stdout;
    assert_eq!(output.trim_ascii_start(), b"my social is [SSN_1] okay");
}

#[test]
fn a_caller_that_waits_for_each_answer_gets_it() {
    let product = Product::new();
    let mut child = product
        .command(LINES)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (text, masked) in [("a@example.com", "[EMAIL_1]"), ("203.0.113.7", "[IP_1]")] {
        writeln!(input, "{}", json!({"text": text})).unwrap();
        assert!(answers.next().unwrap().unwrap().contains(masked));
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn without_its_model_nothing_is_written() {
    let product = Product::new();
    let empty = product.user_home().join("models");
    let product = product.env("HUSHGATE_MODELS", empty);
    let ran = product
        .pipe(&["mask"], b"ask thandiwe")
        .exits(1)
        .says("cannot download");
    assert_eq!(ran.stdout, "");
}

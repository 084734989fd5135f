use std::fs;
use std::io::Write;
use std::path::Path;

use hushgate_tests::office::{convert, sample};
use serde_json::json;

use crate::testing::Bench;

const HEADERS: &str = "| Name | Email | Phone | Town | Dues |";
const ROW: &str = "| Percival Adeyemi | percival@adeyemi.example | +44 1632 960222 | Frome | 25 |";

async fn read(bench: &Bench, file: &Path) -> String {
    bench.run("file_read", json!({ "path": file })).await
}

async fn refusal(bench: &Bench, file: &Path) -> String {
    bench.error("file_read", json!({ "path": file })).await
}

#[tokio::test]
async fn a_pdfs_cells_stay_whole_where_they_wrap() {
    let bench = Bench::new();
    let rows = [
        ["Name", "Phone", "Address"],
        [
            "Ilo Marsh",
            "020 7946 0321",
            "18 Larch Lane, Portland, OR 97205",
        ],
        [
            "Percival Adeyemi",
            "020 7946 0958",
            "4 Mill Street, Salem, OR 97301",
        ],
    ];
    let cell = "<td width=70>";
    let table = String::from_iter(rows.map(|row| format!("<tr>{cell}{}", row.join(cell))));
    let page = bench.write("people.html", format!("<table width=220>{table}</table>"));
    for is_tagged in [true, false] {
        let options = json!({"UseTaggedPDF": {"type": "boolean", "value": is_tagged.to_string()}});
        let format = format!("pdf:writer_web_pdf_Export:{options}");
        let file = convert(Path::new(&page), &format, &bench.services.places.user);
        let text = read(&bench, &file).await;
        for row in rows {
            assert!(text.contains(&format!("| {} |", row.join(" | "))), "{text}");
        }
    }
}

#[tokio::test]
async fn what_libreoffice_saves_is_read_with_its_tables() {
    let bench = Bench::new();
    let folder = &bench.services.places.user;
    let report = convert(&sample("report.html"), "docx:MS Word 2007 XML", folder);
    let mut files = vec![report.clone()];
    files.extend(["odt", "rtf", "pdf"].map(|format| convert(&report, format, folder)));
    for file in &files {
        let text = read(&bench, file).await;
        assert!(
            text.contains("Zoë paid with 4111 1111 1111 1111."),
            "{file:?}: {text}"
        );
    }
    files.extend(["xlsx", "ods"].map(|format| convert(&sample("members.csv"), format, folder)));
    files.push(convert(&sample("slides.fodp"), "pptx", folder));
    for file in &files {
        let text = read(&bench, file).await;
        assert!(
            text.contains(HEADERS) && text.contains(ROW),
            "{file:?}: {text}"
        );
    }
}

#[tokio::test]
async fn a_locked_or_damaged_document_is_refused_with_its_cause() {
    let bench = Bench::new();
    let folder = &bench.services.places.user;
    let lock = r#"pdf:writer_pdf_Export:{"EncryptFile":{"type":"boolean","value":"true"},"DocumentOpenPassword":{"type":"string","value":"x"}}"#;
    let locked = convert(&sample("letter.txt"), lock, folder);
    let said = refusal(&bench, &locked).await;
    assert!(said.contains("locked with a password"), "{said}");

    for format in ["docx", "odt"] {
        let file = convert(&sample("letter.txt"), format, folder);
        let whole = fs::read(&file).unwrap();
        for (bytes, cause) in [
            (&whole[..whole.len() / 2], "it is damaged"),
            (&[], "is empty"),
        ] {
            fs::write(&file, bytes).unwrap();
            let said = refusal(&bench, &file).await;
            assert!(said.contains(cause), "{format}: {said}");
        }
    }
}

#[tokio::test]
#[expect(clippy::disallowed_methods, reason = "a shell writes the stand-in")]
async fn a_reader_that_crashes_costs_only_that_call() {
    let mut bench = Bench::new();
    let reader = bench.services.places.user.join("reader");
    // The shell writes it, since a file that this process has open cannot be run.
    let mut writer = std::process::Command::new("sh");
    writer
        .args(["-c", "cat >\"$0\" && chmod +x \"$0\""])
        .arg(&reader);
    let mut writer = writer.stdin(std::process::Stdio::piped()).spawn().unwrap();
    writer
        .stdin
        .take()
        .unwrap()
        .write_all(b"#!/bin/sh\nread -r _\nkill -SEGV $$\n")
        .unwrap();
    assert!(writer.wait().unwrap().success());
    std::sync::Arc::get_mut(&mut bench.services.shared)
        .unwrap()
        .places
        .program = reader;
    let said = refusal(&bench, Path::new(&bench.write("a.pdf", "%PDF-1.4\n"))).await;
    assert!(said.contains("crashed the document reader"), "{said}");
}

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::*;
use crate::testing::{Bench, pdf};

#[tokio::test]
async fn text_and_pdf_are_read_and_all_else_is_refused_with_its_cause() {
    let bench = Bench::new();
    bench.write("a.txt", "\u{feff}Zoë\r\nowes 5 €\r\n");
    bench.write(
        "b.pdf",
        pdf(&["BT /F1 12 Tf 72 700 Td (Total due: 42) Tj ET"], ""),
    );
    assert_eq!(
        bench.run("file_read", json!({"path": "~/a.txt"})).await,
        "Zoë\nowes 5 €"
    );
    assert_eq!(
        bench.run("file_read", json!({"path": "b.pdf"})).await,
        "Total due: 42"
    );

    bench.write("scan.pdf", pdf(&[""], ""));
    bench.write("torn.pdf", "%PDF-1.4\n1 0 obj");
    bench.write("c.png", b"\x89PNG\0");
    fs::File::create(bench.write("huge.txt", ""))
        .unwrap()
        .set_len(30 << 20)
        .unwrap();
    for (path, cause) in [
        ("scan.pdf", "may be a scan"),
        ("torn.pdf", "it is damaged"),
        ("c.png", "not text"),
        ("huge.txt", "limit of 25 MB"),
        ("~", "not a file"),
        ("/dev/null", "a device or a process"),
        ("nowhere.txt", "could not find nowhere.txt"),
    ] {
        let error = bench.error("file_read", json!({"path": path})).await;
        assert!(error.contains(cause), "{path}: {error}");
    }
}

#[tokio::test]
async fn the_gate_is_told_the_real_path_and_a_later_link_is_not_followed() {
    let bench = Bench::new();
    let (secret, plain) = (
        bench.write("deep/secret.txt", "s"),
        bench.write("plain.txt", "p"),
    );
    let link = bench.services.places.user.join("link.txt");
    symlink(&secret, &link).unwrap();
    for tool in ["file_read", "file_open", "file_reveal"] {
        assert_eq!(
            bench
                .prepare(tool, json!({"path": "deep/../link.txt"}))
                .await
                .paths,
            [secret.as_str()]
        );
    }
    let trash = bench
        .prepare("file_trash", json!({"paths": ["link.txt"]}))
        .await;
    assert_eq!(
        (trash.paths, trash.effects),
        (vec![link.display().to_string()], vec![Effect::Delete])
    );

    let call = bench
        .prepare("file_read", json!({"path": "plain.txt"}))
        .await;
    fs::rename(link, plain).unwrap();
    let error = bench.failure(&call).await.to_string();
    assert!(error.contains("leads somewhere else"), "{error}");
}

#[tokio::test]
async fn opening_anything_but_a_document_or_a_folder_is_execute() {
    let bench = Bench::new();
    for name in [
        "Plan.PDF",
        "photos/a.jpg",
        "run.command",
        "a.desktop",
        "a.html",
        "tool",
        "Mail.app/x",
    ] {
        bench.write(name, "x");
    }
    bench.write("alias.pdf", b"book\0\0\0\0mark");
    fs::set_permissions(
        bench.write("script.txt", "x"),
        Permissions::from_mode(0o700),
    )
    .unwrap();
    let open = |path| bench.prepare("file_open", json!({"path": path}));
    for path in [
        "run.command",
        "a.desktop",
        "a.html",
        "tool",
        "Mail.app",
        "alias.pdf",
        "script.txt",
    ] {
        assert_eq!(open(path).await.effects, [Effect::Execute], "{path}");
    }
    bench.fake_program("xdg-open", "");
    for path in ["Plan.PDF", "photos"] {
        let call = open(path).await;
        assert_eq!(call.effects, [], "{path}");
        bench.perform(&call).await;
        assert_eq!(bench.given_to("xdg-open")[0], call.paths[0]);
    }
}

#[tokio::test]
async fn a_search_leaves_out_hidden_files_and_our_own() {
    for bench in [Bench::new(), Bench::mac()] {
        let hits = ["docs/Tax  Report.pdf", "state/tax report.md"];
        bench.fake_program(
            "mdfind",
            &hits.map(|name| bench.write(name, "") + "\0").concat(),
        );
        bench.write(".cache/tax report", "");
        bench.write("docs/report.txt", "");
        let found = bench.run("file_find", json!({"words": "report TAX"})).await;
        assert!(
            found.starts_with("~/docs/Tax  Report.pdf | changed ") && !found.contains('\n'),
            "{found}"
        );
    }
}

//! `preview --record` and `--replay`.

#![expect(clippy::unwrap_used, reason = "test support fails a test by panicking")]

use std::fs;

use hushgate_tests::desktop::TestDesktop;
use hushgate_tests::product::Product;
use hushgate_tests::{eventually, office};

/// A product with no display.
fn elsewhere() -> Product {
    Product::new().patterns_only()
}

/// Records the desktop once its view has these words. Gives that view, the file and its replay.
fn record(desktop: &TestDesktop, product: Product, words: &str) -> [String; 3] {
    let product = product.envs(desktop.env());
    let file = product.user_home().join("window.json");
    let path = file.to_str().unwrap();
    let view = eventually(words, || {
        Some(
            product
                .run(&["preview", "--text-only", "--record", path])
                .exits(0)
                .stdout,
        )
        .filter(|it| it.contains(words))
    });
    [
        view,
        fs::read_to_string(&file).unwrap(),
        elsewhere()
            .run(&["preview", "--replay", path])
            .exits(0)
            .stdout,
    ]
}

#[test]
fn a_page_replays_with_no_display_and_its_recording_holds_no_value() {
    let desktop = TestDesktop::start();
    desktop.xterm("Notes on Quillfeather");
    desktop.serve("form.html", r#"<title>Billing</title><p>Write to ana.reyes@example.com today</p>
        <label>Password <input value="marmalade"></label><label>Card <input value="4111 1111 1111 1111"></label>
        <button>Save changes</button><div style="height: 3000px"></div><label>Hint <input value="Zanzibar"></label>"#);
    desktop.open("form.html");
    let [view, file, replay] = record(&desktop, Product::new().patterns_only(), "Save changes");
    // The server's port may have a value's digits by chance.
    let parts = file.split("127.0.0.1:");
    let file =
        String::from_iter(parts.map(|it| it.trim_start_matches(|it: char| it.is_ascii_digit())));
    for value in ["reyes", "marmalade", "4111", "Zanzibar", "Quillfeather"] {
        assert!(!file.contains(value), "{value} in {file}");
    }
    let controls = |view: &str| {
        Vec::from_iter(
            view.lines()
                .filter(|line| {
                    line.contains(" \"")
                        && !line.contains(". text \"")
                        && !line.contains(". tab \"")
                })
                .map(str::to_owned),
        )
    };
    assert_eq!(controls(&replay), controls(&view));
    assert!(replay.contains("Write to [EMAIL_1] today"), "{replay}");
}

#[test]
fn a_real_spreadsheet_replays_as_the_same_table() {
    let desktop = TestDesktop::start();
    let sheet = office::convert(&office::sample("customers.csv"), "ods", desktop.home());
    office::open(&desktop, &sheet, "customers");
    let [view, file, replay] = record(&desktop, Product::new(), "[EMAIL_1]");
    let table = |view: &str| {
        Vec::from_iter(
            view.lines()
                .take_while(|line| *line != "Controls:")
                .map(str::to_owned),
        )
    };
    assert_eq!(table(&replay), table(&view));
    assert!(!file.contains('@'), "{file}");
}

#[test]
fn a_file_that_is_no_recording_is_refused_with_its_cause() {
    let product = elsewhere();
    for (content, cause) in [
        ("", "not a recording"),
        (r#"{"version": 2}"#, "format 2"),
        (r#"{"version": 1}"#, "missing field `records`"),
    ] {
        product.write("window.json", content);
        product
            .run(&[
                "preview",
                "--replay",
                product.home().join("window.json").to_str().unwrap(),
            ])
            .exits(2)
            .says(cause);
    }
}

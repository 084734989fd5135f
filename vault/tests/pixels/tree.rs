//! Pixels together with accessibility text.

use hushgate_vault::pixels::{Frame, PixelRect, ShownText};

use crate::canvas::{Canvas, lines, ocr, redact, screen, vault};

fn showing(canvas: &Canvas, text: &str, rect: PixelRect, label: Option<&str>) -> Frame {
    let mut frame = canvas.frame();
    frame.texts.push(ShownText {
        text: text.into(),
        rect,
        label: label.map(String::from),
        is_name: false,
    });
    frame
}

#[test]
fn a_value_restores_as_the_app_spells_it() {
    let mut canvas = Canvas::new(500, 60);
    let [_, email] = canvas.parts(20, 20, ["Reply to ", "lI1O0.zoë@example.com"]);
    let element = PixelRect::new(10, 12, 480, 34);
    let frame = showing(&canvas, "Reply to lI1O0.zoë@example.com", element, None);
    let mut vault = vault();
    let redacted = vault.redact(&mut ocr(), &frame, &screen()).unwrap();
    canvas.assert_covered(&redacted, email, "[EMAIL_1]");
    assert_eq!(lines(&redacted), ["Reply to [EMAIL_1]"]);
    assert_eq!(
        vault.restore("[EMAIL_1]").unwrap().text.expose(),
        "lI1O0.zoë@example.com"
    );
}

#[test]
fn a_value_that_is_cut_off_is_covered_as_the_whole_one() {
    let mut canvas = Canvas::new(300, 60);
    let shown = canvas.text(20, 20, "margarethe.lindq…");
    let redacted = redact(&showing(
        &canvas,
        "margarethe.lindqvist@example.com",
        shown,
        None,
    ));
    canvas.assert_covered(&redacted, shown, "[EMAIL_1]");
}

#[test]
fn a_fields_own_label_counts() {
    let mut canvas = Canvas::new(300, 60);
    let value = canvas.text(20, 20, "4821");
    let redacted = redact(&showing(
        &canvas,
        "4821",
        PixelRect::new(10, 10, 200, 36),
        Some("PIN"),
    ));
    canvas.assert_covered(&redacted, value, "[SECRET_1]");
}

#[test]
fn a_value_that_ocr_cannot_find_is_covered_in_its_element() {
    let mut canvas = Canvas::new(300, 100);
    canvas.size = 4.0;
    let tiny = canvas.text(20, 20, "kate@example.org");
    canvas.size = 14.0;
    let label = canvas.text(20, 60, "Archive");
    let redacted = redact(&showing(&canvas, "kate@example.org", tiny, None));
    canvas.assert_covered(&redacted, tiny, "[EMAIL_1]");
    canvas.assert_spared(&redacted, label);
}

#[test]
fn a_value_that_is_only_in_a_buttons_description_leaves_the_button() {
    let mut canvas = Canvas::new(300, 60);
    let button = canvas.text(20, 20, "Reply");
    let mut frame = showing(&canvas, "Reply to kate@example.org", button, None);
    frame.texts[0].is_name = true;
    let redacted = redact(&frame);
    assert_eq!(lines(&redacted), ["Reply"]);
    assert_eq!(redacted.boxes(), []);
}

#[test]
fn a_tree_that_is_out_of_date_does_not_vouch_for_the_pixels() {
    let mut canvas = Canvas::new(300, 60);
    let phone = canvas.text(20, 20, "(415) 555-0132");
    let redacted = redact(&showing(&canvas, "Loading, please wait", phone, None));
    canvas.assert_covered(&redacted, phone, "[PHONE_1]");
}

#[test]
fn a_line_whose_value_ocr_missed_is_redrawn_whole() {
    let mut canvas = Canvas::new(400, 60);
    let start = canvas.text(20, 20, "Write to");
    canvas.size = 3.0;
    let tiny = canvas.text(120, 24, "kate@example.org");
    let frame = showing(
        &canvas,
        "Write to kate@example.org",
        start.union(tiny),
        None,
    );
    let redacted = redact(&frame);
    canvas.assert_covered(&redacted, tiny, "[EMAIL_1]");
    assert_eq!(lines(&redacted), ["Write to [EMAIL_1]"]);
}

#[test]
fn a_cell_is_masked_by_its_header() {
    let mut canvas = Canvas::new(300, 60);
    let town = canvas.text(20, 20, "Ludlow");
    let redacted = redact(&showing(&canvas, "Ludlow", town, Some("Town")));
    canvas.assert_covered(&redacted, town, "[ADDRESS_1]");
}

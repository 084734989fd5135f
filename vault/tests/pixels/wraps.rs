//! Values that a narrow column or a table's cell breaks over lines, from pixels alone.

use crate::canvas::{Canvas, lines};

const PITCH: usize = 19;

fn column(canvas: &mut Canvas, x: u32, y: u32, text: &str) {
    for (y, line) in (y..).step_by(PITCH).zip(text.lines()) {
        canvas.text(x, y, line);
    }
}

/// The masked text, with nothing for each placeholder.
fn left_of(canvas: &Canvas) -> Vec<String> {
    let text = lines(&canvas.redact()).join(" ");
    let words = text.split(' ').filter(|it| !it.starts_with('['));
    words.map(String::from).collect()
}

#[test]
fn a_narrow_column_cuts_no_value() {
    let mut canvas = Canvas::new(220, 260);
    let text = "If it is late then\nring me on 020\n7946 0321 and\nsend the parcel\nback to me at 2210\nLarch Lane for\nthe weekend";
    column(&mut canvas, 20, 20, text);
    assert_eq!(
        left_of(&canvas).join(" "),
        "If it is late then ring me on and send the parcel back to me at for the weekend"
    );
}

#[test]
fn a_double_spaced_page_cuts_no_value() {
    let mut canvas = Canvas::new(340, 110);
    canvas.text(20, 20, "Please pay the deposit into DE89 3704");
    canvas.text(20, 54, "0044 0532 0130 00 by Friday");
    assert_eq!(
        left_of(&canvas).join(" "),
        "Please pay the deposit into by Friday"
    );
}

#[test]
fn cells_that_wrap_inside_a_word_are_covered_whole() {
    let mut canvas = Canvas::new(460, 140);
    let cells = [
        (30, "carolyn.mcint\nosh@example.\ncom"),
        (40, "4111111111\n111111"),
        (30, "2210\nLarch Lane\nSalem 97301"),
        (48, "Paid"),
    ];
    for (x, (y, cell)) in (10..).step_by(110).zip(cells) {
        canvas.fill([x, 5, 1, 130], [120, 120, 120]);
        column(&mut canvas, x + 6, y, cell);
    }
    assert_eq!(left_of(&canvas), ["Paid"]);
}

#[test]
fn the_entries_of_a_list_stay_apart() {
    let mut canvas = Canvas::new(520, 120);
    column(
        &mut canvas,
        20,
        20,
        "Maria Lopez\nDavid Novak\nSarah Okafor",
    );
    column(&mut canvas, 200, 20, "1200\n3400\n560");
    column(&mut canvas, 320, 20, "jpond\njpond@example.com");
    let redacted = canvas.redact();
    let mut lines = lines(&redacted);
    lines.sort_unstable();
    assert_eq!(
        lines,
        [
            "1200",
            "3400",
            "560",
            "[EMAIL_1]",
            "[PERSON_1]",
            "[PERSON_2]",
            "[PERSON_3]",
            "jpond"
        ]
    );
}

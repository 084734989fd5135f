//! Tables and sheets, from pixels alone.

use hushgate_vault::pixels::{Frame, Hidden};

use crate::canvas::{Canvas, lines, redact};

const RULE: [u8; 3] = [190, 190, 190];
const ROW_HEIGHT: u32 = 19;

/// As a spreadsheet draws it: each cell's text starts right at its rule.
fn sheet<const N: usize>(widths: [u32; N], rows: &[[&str; N]]) -> Canvas {
    let (width, height) = (widths.iter().sum::<u32>(), ROW_HEIGHT * rows.len() as u32);
    let mut canvas = Canvas::new(width + 40, height + 40);
    for (y, row) in (20..).step_by(ROW_HEIGHT as usize).zip(rows) {
        canvas.fill([20, y + ROW_HEIGHT, width, 1], RULE);
        let mut x = 20;
        for (cell, width) in row.iter().zip(widths) {
            canvas.fill([x, y, 1, ROW_HEIGHT], RULE);
            canvas.text(x + 4, y + 1, cell);
            x += width;
        }
    }
    canvas
}

#[test]
fn a_heading_labels_its_whole_column() {
    let mut canvas = Canvas::new(500, 160);
    let rows = [
        ("Passport no", "Seat"),
        ("K40817263", "14C"),
        ("X2290417", "22A"),
        ("P7741902", "31F"),
    ];
    for (row, (passport, seat)) in (0..).zip(rows) {
        canvas.text(20, 20 + 32 * row, passport);
        canvas.text(260, 20 + 32 * row, seat);
    }
    assert_eq!(
        lines(&canvas.redact()),
        [
            "Passport no",
            "Seat",
            "[ID_1]",
            "14C",
            "[ID_2]",
            "22A",
            "[ID_3]",
            "31F"
        ]
    );
}

#[test]
fn a_header_labels_its_column_and_not_the_next_header() {
    let mut canvas = Canvas::new(500, 130);
    let rows = [
        ["Name", "Town", "Plan"],
        ["Ana Roth", "Ludlow", "Basic"],
        ["Kim Sato", "Bath", "Plus"],
    ];
    for (y, row) in (20..).step_by(32).zip(rows) {
        (20..)
            .step_by(150)
            .zip(row)
            .for_each(|(x, cell)| _ = canvas.text(x, y, cell));
    }
    let redacted = canvas.redact();
    let mut left = lines(&redacted);
    left.retain(|line| !line.starts_with('['));
    left.sort_unstable();
    assert_eq!(left, ["Basic", "Name", "Plan", "Plus", "Town"]);
}

#[test]
fn a_row_whose_header_is_out_of_sight_keeps_no_part_of_its_address() {
    let mut canvas = Canvas::new(900, 100);
    let rows = [
        ["Ana Roth", "Lillehaugen 31", "Hamar", "2609", "Basic"],
        ["Kim Sato", "Tornvikg. 4", "Uppsala", "75310", "Plus"],
    ];
    for (y, row) in (20..).step_by(32).zip(rows) {
        for (x, cell) in (20..).step_by(170).zip(row) {
            canvas.text(x, y, cell);
        }
    }
    let redacted = canvas.redact();
    let mut left = lines(&redacted);
    left.retain(|line| !(line.starts_with('[') && line.ends_with(']')));
    assert_eq!(left, ["Basic", "Plus"]);
}

#[test]
fn a_rule_parts_cells_that_would_read_as_one_value() {
    let canvas = sheet(
        [46, 130, 80],
        &[
            ["Item", "Deliver", "State"],
            ["4101", "18 Larch Lane", "Paid"],
            ["4102", "7 Tanners Road", "Open"],
            ["4103", "Pick up", "Paid"],
        ],
    );
    // Tesseract reads a rule as a bar, and can lose a cell.
    let read = lines(&canvas.redact()).concat().replace([' ', '|'], "");
    assert!(
        read.contains("4101[ADDRESS_1]Paid4102[ADDRESS_2]Open") && read.ends_with("PickupPaid"),
        "{read}"
    );
}

#[test]
fn a_column_of_names_has_no_other_name_left_in_it() {
    let canvas = sheet(
        [60, 170, 80],
        &[
            ["Nr", "Klient", "Stan"],
            ["1", "Maria Lopez", "Paid"],
            ["2", "David Novak", "Paid"],
            ["3", "Zdzich Brzoza", "Open"],
            ["4", "Sarah Okafor", "Paid"],
            ["5", "Unassigned", "Open"],
            ["6", "Thomas Weber", "Paid"],
            ["7", "Laura Rossi", "Paid"],
            ["8", "Daniel Moreau", "Paid"],
        ],
    );
    let redacted = canvas.redact();
    let mut left = lines(&redacted);
    left.retain(|it| it.len() > 4 && !it.starts_with("[PERSON_"));
    assert_eq!(left, ["Klient", "Unassigned"]);
}

#[test]
fn no_rule_or_spelling_mark_shows_how_long_a_cell_was() {
    let [short, long] =
        [("jo@pel.org", 70), ("josephine.blackwood@pel.org", 205)].map(|(email, width)| {
            let mut canvas = sheet(
                [60, 260, 80],
                &[
                    ["1", email, "Paid"],
                    ["2", "all the other people who helped", "Open"],
                ],
            );
            for x in (84..84 + width).step_by(2) {
                canvas.fill([x, 38 + x / 2 % 4, 2, 1], [230, 30, 30]);
            }
            canvas.redact().image().clone()
        });
    let differing = (short.enumerate_pixels()).filter(|(x, y, it)| long.get_pixel(*x, *y) != *it);
    assert_eq!(Vec::from_iter(differing.map(|(x, y, _)| (x, y))), []);
}

#[test]
fn print_along_a_dashed_line_is_no_signature() {
    // A column of Calc, between a page break and the scroll bar.
    let redacted = redact(&Frame::decode(include_bytes!("page-break.png")).unwrap());
    assert!(
        lines(&redacted).concat().contains("Germany"),
        "{:?}",
        lines(&redacted)
    );
    assert!(
        redacted
            .boxes()
            .iter()
            .all(|it| it.kind != Hidden::Signature)
    );
}

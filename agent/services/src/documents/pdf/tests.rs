use crate::testing::pdf;

/// Draws each text at 10 points, so far from the left and from the top.
fn page(texts: &[(u32, u32, &str)]) -> String {
    let draw = |(x, y, text): &(u32, u32, &str)| {
        format!("BT /F1 10 Tf {x} {} Td ({text}) Tj ET\n", 792 - y)
    };
    texts.iter().map(draw).collect()
}

fn read(pages: &[&str]) -> String {
    super::to_text(pdf(pages, "").as_bytes()).unwrap()
}

#[test]
fn columns_of_prose_come_one_after_the_other() {
    let drawn = page(&[
        (50, 100, "Please ring Ilo on 020"),
        (50, 112, "7946 0321 before lunch."),
        (50, 140, "Then write to the bank."),
        (200, 100, "They charged 4111 1111"),
        (200, 112, "1111 1111 twice, so I"),
        (200, 124, "rang them to complain."),
    ]);
    assert_eq!(
        read(&[&drawn]),
        "Please ring Ilo on 020 7946 0321 before lunch.\n\nThen write to the bank.\n\n\
         They charged 4111 1111 1111 1111 twice, so I rang them to complain."
    );
}

#[test]
fn a_cell_is_made_whole_only_where_its_column_broke_a_value() {
    for (lines, cell) in [
        (
            &["christine.harr", "is@example.co", "m"][..],
            "christine.harris@example.com",
        ),
        (
            &["victoria.wong", "@example.com"],
            "victoria.wong@example.com",
        ),
        (&["4111111111", "111111"], "4111111111111111"),
        (&["\\(415\\) 555-", "0132"], "(415) 555-0132"),
        (
            &["accountant", "jo.hess@example.com"],
            "accountant jo.hess@example.com",
        ),
        (
            &["jo@example.com", "al@example.com"],
            "jo@example.com al@example.com",
        ),
        (&["Management", "fee"], "Management fee"),
        (&["1,200.00", "300.00"], "1,200.00 300.00"),
    ] {
        let mut texts = vec![(50, 100, "No"), (100, 100, "Note"), (50, 120, "1")];
        texts.extend(
            (0..)
                .zip(lines)
                .map(|(at, line)| (100, 120 + 12 * at, *line)),
        );
        assert_eq!(
            read(&[&page(&texts)]),
            format!("| No | Note |\n| 1 | {cell} |")
        );
    }
}

#[test]
fn cells_find_their_row_and_column_in_whatever_order_they_are_drawn() {
    let drawn = page(&[
        (50, 86, "Members"),
        (50, 100, "Name"),
        (150, 100, "Born"),
        (250, 100, "Address"),
        (50, 124, "Ilo Marsh"),
        (150, 124, "1980-02-03"),
        (50, 148, "Ana Lee"),
        (150, 148, "1975-11-30"),
        (150, 160, "1990-01-01"),
        (250, 160, "Unknown"),
        (250, 112, "18 Larch Lane,"),
        (250, 124, "Portland"),
        (250, 136, "4 Mill Street,"),
        (250, 148, "Salem"),
    ]);
    assert_eq!(
        read(&[&drawn]),
        "Members\n\n| Name | Born | Address |\n| Ilo Marsh | 1980-02-03 | 18 Larch Lane, Portland |\n\
         | Ana Lee | 1975-11-30 | 4 Mill Street, Salem |\n|  | 1990-01-01 | Unknown |"
    );
}

#[test]
fn a_table_keeps_its_header_over_a_page_break() {
    let header = [
        (50, 100, "Name"),
        (150, 100, "Passport"),
        (250, 100, "Address"),
    ];
    let first = [
        (50, 700, "Ilo"),
        (150, 700, "533380006"),
        (250, 700, "18 Larch Lane,"),
        (250, 712, "Portland,"),
        (140, 760, "Page 1"),
    ];
    let second = [
        (250, 120, "OR 97205"),
        (50, 140, "Ana"),
        (150, 140, "925076473"),
        (250, 140, "Salem"),
        (140, 760, "Page 2"),
    ];
    for again in [&header[..], &[]] {
        assert_eq!(
            read(&[
                &(page(&header) + &page(&first)),
                &(page(again) + &page(&second))
            ]),
            "| Name | Passport | Address |\n| Ilo | 533380006 | 18 Larch Lane, Portland, OR 97205 |\n\
             | Ana | 925076473 | Salem |\n\nPage 1\n\nPage 2"
        );
    }
}

#[test]
fn a_block_of_labels_beside_a_block_of_values_is_a_row_for_each() {
    let drawn = page(&[
        (50, 100, "Born:"),
        (50, 112, "Passport:"),
        (120, 100, "1980-02-03"),
        (120, 112, "533380006"),
    ]);
    assert_eq!(
        read(&[&drawn]),
        "| Born: | 1980-02-03 |\n| Passport: | 533380006 |"
    );
}

#[test]
fn a_line_reads_as_it_looks_however_it_is_drawn() {
    for (drawn, text) in [
        (
            "[(4111) -1500 (1111) -1500 (1111) -1500 (1111)] TJ",
            "4111 1111 1111 1111",
        ),
        ("3 Tc (ILO MARSH) Tj", "ILO MARSH"),
        ("(Ilo Marsh) Tj 0.3 0 Td (Ilo Marsh) Tj", "Ilo Marsh"),
        ("[(Zo\\310) 400 (e Gri\\256th)] TJ", "Zoë Grifith"),
        ("(0321) Tj /F1 7 Tf 4 Ts (2) Tj", "0321²"),
        ("0 1 -1 0 90 400 Tm (Ilo Marsh) Tj", "Ilo Marsh"),
        (
            "[(a) -450 (b@c.org)] TJ ET 56.2 700 m 59.8 700 l S BT",
            "a_b@c.org",
        ),
        (
            "(80 now) Tj ET 50 703 m 61 703 l S BT",
            "(struck out: 80) now",
        ),
        (
            "/Span <</ActualText (Ilo)>> BDC (xyz) Tj EMC ( Marsh) Tj",
            "Ilo Marsh",
        ),
        ("3 Tr (As scanned) Tj", "As scanned"),
    ] {
        assert_eq!(read(&[&format!("BT /F1 10 Tf 50 700 Td {drawn} ET")]), text);
    }
}

#[test]
fn a_forms_answers_come_after_their_labels() {
    let answers = "<< /Subtype /Widget /T (f1) /V (1980-02-03) /Rect [120 688 220 702] >> \
        << /Subtype /Widget /T (f2) /TU (Passport) /V (533380006) /Rect [120 600 220 614] >> \
        << /Subtype /Widget /T (f3) /AS /Off /Rect [120 500 130 510] >> \
        << /Subtype /FreeText /Contents (Signed) /Rect [400 100 500 114] >>";
    let file = pdf(&[&page(&[(50, 100, "Date of birth:")])], answers);
    assert_eq!(
        super::to_text(file.as_bytes()).unwrap(),
        "Date of birth:\n\nDate of birth: 1980-02-03\nPassport: 533380006\nSigned"
    );
}

#[test]
fn a_page_with_no_text_or_only_a_cipher_costs_no_other() {
    for unreadable in ["", "!\"#$$%&'", "\\000-\\000R\\000K\\000Q"] {
        assert_eq!(
            read(&[
                &page(&[(50, 100, unreadable)]),
                &page(&[(50, 100, "Total")])
            ]),
            "(Page 1 has no text that can be read.)\n\nTotal"
        );
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let whole = pdf(&[&page(&[(50, 100, "Total")])], "");
    let said = super::to_text(&whole.as_bytes()[..whole.len() - 200]).unwrap_err();
    assert!(said.to_string().contains("it is damaged"), "{said}");
}

//! Values that are found from pixels alone.

use hushgate_vault::pixels::{Frame, Hidden};
use hushgate_vault::{Detector, Origin, Settings, Vault};
use image::ImageFormat;

use crate::canvas::{BLACK, Canvas, WHITE, lines, ocr, read, redact, screen, vault};

#[test]
fn a_line_with_a_value_is_redrawn_whole_and_its_neighbours_stay() {
    let mut canvas = Canvas::new(500, 90);
    let line = canvas.text(20, 20, "Card 5555 5555 5555 4444 approved today");
    let clean = canvas.text(20, 60, "Thank you");
    let redacted = canvas.redact();
    assert_eq!(
        lines(&redacted),
        ["Card [CARD_1] approved today", "Thank you"]
    );
    canvas.assert_covered(&redacted, line, "[CARD_1]");
    canvas.assert_spared(&redacted, clean);
    let left = read(&Frame::new(redacted.image().clone()));
    assert!(left.contains("approved today"), "{left}");
}

#[test]
fn nothing_shows_how_long_a_value_was() {
    let [short, long] = ["jo@example.org", "josephine.blackwood@mail.example.org"].map(|email| {
        let mut canvas = Canvas::scaled(500, 60, 1, [230, 240, 250]);
        let [_, value, _] = canvas.parts(20, 20, ["Write to ", email, " by Friday"]);
        // A spelling mark.
        for x in (value.x..value.x + value.width).step_by(2) {
            canvas.fill([x, 36 + x / 2 % 2, 2, 1], [230, 30, 30]);
        }
        canvas.redact().image().clone()
    });
    assert!(short == long);
}

#[test]
fn colours_sizes_and_scales_make_no_difference() {
    let styles = [
        (WHITE, [150, 150, 150], 11.0),
        ([24, 26, 30], [140, 144, 150], 12.0),
        ([20, 110, 230], WHITE, 14.0),
        ([40, 190, 90], WHITE, 13.0),
        ([255, 230, 200], BLACK, 30.0),
    ];
    for scale in [1, 2] {
        let mut canvas = Canvas::scaled(700, 330, scale, [240, 240, 240]);
        let mut emails = Vec::new();
        for (row, (ground, ink, size)) in (0..).zip(styles) {
            canvas.fill([10, 10 + 62 * row, 670, 54], ground);
            (canvas.ink, canvas.size) = (ink, size);
            emails.push(canvas.parts(22, 20 + 62 * row, ["Write to ", "dana.roth@example.org"])[1]);
        }
        let redacted = canvas.redact();
        assert_eq!(lines(&redacted), ["Write to [EMAIL_1]"; 5], "at {scale}x");
        emails
            .into_iter()
            .for_each(|email| canvas.assert_covered(&redacted, email, "[EMAIL_1]"));
    }
}

#[test]
fn a_headline_among_small_print_is_read_whole() {
    let mut canvas = Canvas::new(1100, 800);
    for row in 0..4 {
        canvas.text(20, 600 + 30 * row, "Your order has shipped");
    }
    canvas.size = 72.0;
    let headline = canvas.text(20, 100, "Call 415 111 7141");
    let redacted = canvas.redact();
    assert_eq!(lines(&redacted)[0], "Call [PHONE_1]");
    canvas.assert_covered(&redacted, headline, "[PHONE_1]");
}

#[test]
fn underlines_selections_and_grid_lines_hide_nothing_from_ocr() {
    let mut canvas = Canvas::new(420, 200);
    let link = canvas.text(20, 20, "gypsy.jay@example.com");
    canvas.fill([link.x, 34, link.width, 1], BLACK);

    canvas.fill([60, 58, 140, 21], [40, 90, 200]);
    canvas.text(25, 60, "Call");
    canvas.ink = WHITE;
    let selected = canvas.text(62, 60, "(415) 555-0132");

    canvas.ink = BLACK;
    for line in [
        [20, 90, 1, 105],
        [260, 90, 1, 105],
        [20, 110, 300, 1],
        [20, 130, 300, 1],
    ] {
        canvas.fill(line, [120, 120, 120]);
    }
    let cell = canvas.text(23, 112, "DE89 3704 0044 0532 0130 00");

    let redacted = canvas.redact();
    canvas.assert_covered(&redacted, link, "[EMAIL_1]");
    canvas.assert_covered(&redacted, selected, "[PHONE_1]");
    canvas.assert_covered(&redacted, cell, "[IBAN_1]");
}

#[test]
fn a_toolbar_is_no_text_and_a_code_in_boxes_is() {
    let mut canvas = Canvas::new(500, 150);
    canvas.text(20, 70, "Verification code");
    canvas.size = 24.0;
    let toolbar = canvas.text(20, 14, "✂ ✉ ☎ ⚙ ✎ ★ ⌂ ⚑ ✔ ☰");
    let code = canvas.text(20, 100, "4 8 2 1 9 3");
    let redacted = canvas.redact();
    canvas.assert_spared(&redacted, toolbar);
    canvas.assert_covered(&redacted, code, "[SECRET_1]");
}

#[test]
fn a_calendars_grid_is_no_text() {
    let mut canvas = Canvas::scaled(700, 400, 2, WHITE);
    for y in (20..400).step_by(44) {
        canvas.fill([0, y, 700, 1], [237; 3]);
        for x in (0..700).step_by(2).filter(|_| y < 370) {
            canvas.fill([x, y + 22, 1, 1], [219; 3]);
        }
    }
    for x in (50..700).step_by(120) {
        canvas.fill([x, 0, 1, 400], [237; 3]);
    }
    canvas.fill([173, 66, 114, 86], [255, 190, 185]);
    let title = canvas.text(178, 70, "Team lunch");
    let redacted = canvas.redact();
    canvas.assert_spared(&redacted, title);
    assert_eq!(redacted.boxes(), []);
}

#[test]
fn two_lines_beside_an_avatar_are_read_apart() {
    let mut canvas = Canvas::new(400, 80);
    canvas.fill([20, 20, 34, 34], [120, 90, 190]);
    canvas.text(60, 19, "Weekly report");
    canvas.text(60, 37, "from kim@example.net");
    assert_eq!(lines(&canvas.redact()), ["Weekly report", "from [EMAIL_1]"]);
}

#[test]
fn a_value_that_wraps_is_one_value() {
    let mut canvas = Canvas::new(420, 150);
    let [_, first] = canvas.parts(20, 20, ["Please put the trip on card ", "4242 4242"]);
    let [second, _] = canvas.parts(20, 40, ["4242 4242", " before Friday."]);
    let [_, user] = canvas.parts(20, 90, ["and send the receipt to ", "accounts.team@"]);
    let [domain, _] = canvas.parts(20, 110, ["example.com", " when you can."]);
    let mut vault = vault();
    let redacted = vault
        .redact(&mut ocr(), &canvas.frame(), &screen())
        .unwrap();
    for (part, placeholder) in [
        (first, "[CARD_1]"),
        (second, "[CARD_1]"),
        (user, "[EMAIL_1]"),
        (domain, "[EMAIL_1]"),
    ] {
        canvas.assert_covered(&redacted, part, placeholder);
    }
    assert_eq!(
        lines(&redacted)[..2],
        ["Please put the trip on card [CARD_1]", "before Friday."]
    );
    assert_eq!(
        vault.restore("[EMAIL_1]").unwrap().text.expose(),
        "accounts.team@example.com"
    );
}

#[test]
fn the_end_of_a_name_that_a_menu_half_hides_is_covered() {
    let mut canvas = Canvas::new(420, 200);
    canvas.text(20, 20, "From: Maria Vanderhoeven");
    canvas.fill([0, 60, 140, 80], [245, 245, 245]);
    let end = canvas.text(142, 90, "derhoeven");
    canvas.text(20, 160, "Send the invoice");
    let redacted = canvas.redact();
    assert_eq!(
        lines(&redacted),
        ["From: [PERSON_1]", "[PERSON_1]", "Send the invoice"]
    );
    canvas.assert_covered(&redacted, end, "[PERSON_1]");
}

#[test]
fn an_ending_that_the_model_typed_looks_the_same_whether_right_or_wrong() {
    let mut vault = vault();
    vault.mask("From: Maria Vanderhoeven", &screen()).unwrap();
    vault.admit("derhoeven derhaaven", false).unwrap();
    let mut canvas = Canvas::new(420, 140);
    canvas.text(20, 20, "derhoeven");
    canvas.text(20, 90, "derhaaven");
    let redacted = vault.redact(&mut ocr(), &canvas.frame(), &screen());
    assert_eq!(lines(&redacted.unwrap()), ["derhoeven", "derhaaven"]);
}

#[test]
fn an_ending_is_covered_though_its_first_letter_is_misread() {
    let mut vault = vault();
    vault.mask("From: Maria Vanderhoeven", &screen()).unwrap();
    let mut canvas = Canvas::new(420, 70);
    canvas.text(20, 20, "ierhoeven");
    let redacted = vault.redact(&mut ocr(), &canvas.frame(), &screen());
    assert_eq!(lines(&redacted.unwrap()), ["[PERSON_1]"]);
}

#[test]
fn an_ending_stays_if_its_name_may_be_read_or_it_is_never_to_be_masked() {
    let settings = Settings {
        never: vec!["stiansen".into()],
        ..Settings::default()
    };
    let mut vault = Vault::new(Detector::new(settings).unwrap().into());
    vault.mask("From: Maria Christiansen", &screen()).unwrap();
    vault.mask_keeping_names("From: Anna Vanderhoeven").unwrap();
    let mut canvas = Canvas::new(420, 210);
    canvas.text(20, 20, "derhoeven");
    canvas.text(20, 90, "stiansen");
    canvas.text(20, 160, "ristiansen");
    let redacted = vault.redact(&mut ocr(), &canvas.frame(), &screen());
    assert_eq!(
        lines(&redacted.unwrap()),
        ["derhoeven", "stiansen", "[PERSON_1]"]
    );
}

#[test]
fn a_number_that_is_cut_short_is_known_by_its_key() {
    let mut canvas = Canvas::new(420, 440);
    let rows = [
        "T: 617-555-0142",
        "T: 212-55",
        "Phone: 303-555",
        "Qty: 415-55",
        "T: 12 left",
        "Mobile: 1200",
    ];
    for (row, y) in rows.into_iter().zip((20..).step_by(70)) {
        canvas.text(20, y, row);
    }
    let wanted = ["T: [PHONE_1]", "T: [NUMBER_1]", "Phone: [NUMBER_2]"];
    assert_eq!(lines(&canvas.redact()), [&wanted, &rows[3..]].concat());
}

#[test]
fn a_card_in_four_boxes_is_one_value() {
    let mut canvas = Canvas::new(400, 60);
    let groups = [(20, "4000"), (80, "0566"), (140, "5566"), (200, "5556")]
        .map(|(x, group)| canvas.text(x, 20, group));
    let redacted = canvas.redact();
    groups
        .into_iter()
        .for_each(|group| canvas.assert_covered(&redacted, group, "[CARD_1]"));
}

#[test]
fn a_label_beside_or_above_gives_a_value_away() {
    let mut canvas = Canvas::new(500, 260);
    let label = canvas.text(20, 20, "Security code");
    let beside = canvas.text(220, 20, "731");
    canvas.text(20, 70, "Wi-Fi password");
    let below = canvas.text(30, 98, "maple7Harbor");
    canvas.text(20, 170, "Quantity");
    let ordinary = canvas.text(220, 170, "482");
    let redacted = canvas.redact();
    canvas.assert_covered(&redacted, beside, "[SECRET_1]");
    canvas.assert_covered(&redacted, below, "[SECRET_2]");
    canvas.assert_spared(&redacted, label);
    canvas.assert_spared(&redacted, ordinary);
}

#[test]
fn a_forms_user_name_and_postcode_are_known_by_their_labels() {
    let mut canvas = Canvas::new(500, 260);
    let rows = [
        ("Kennwort", "maple7Harbor"),
        ("Benutzername", "hwinter"),
        ("Postcode", "50667"),
        ("Login", "Continue"),
        ("ZIP", "128 KB"),
    ];
    for (y, (label, value)) in (20..).step_by(44).zip(rows) {
        canvas.text(20, y, label);
        canvas.text(240, y, value);
    }
    assert_eq!(
        lines(&canvas.redact()).join("|"),
        "Kennwort|[SECRET_1]|Benutzername|[PERSON_1]|Postcode|[ADDRESS_1]|Login|Continue|ZIP|128 KB"
    );
}

#[test]
fn the_button_under_an_empty_password_field_is_no_password() {
    let mut canvas = Canvas::new(300, 120);
    canvas.text(20, 20, "Password");
    canvas.text(24, 62, "Continue");
    assert_eq!(lines(&canvas.redact()), ["Password", "Continue"]);
}

#[test]
fn a_plain_word_is_a_value_under_or_beside_a_label_that_says_so() {
    let rows = [
        ("Sumame", "Pond", "[PERSON_1]"),
        ("Child's first name", "Sunny", "[PERSON_2]"),
        ("Admin user name", "qhollis", "[PERSON_3]"),
        ("Password", "bluebells", "[SECRET_1]"),
        ("Security answer", "Biscuit", "[SECRET_2]"),
        ("Booking reference", "KQWXZP", "[ID_1]"),
        ("Middle name", "Save", "Save"),
        ("New password", "Change", "Change"),
    ];
    for (x, y) in [(220, 0), (28, 26)] {
        let mut canvas = Canvas::new(500, 600);
        for (top, (label, value, _)) in (20..).step_by(70).zip(rows) {
            canvas.text(20, top, label);
            canvas.text(x, top + y, value);
        }
        let wanted = rows.map(|(label, _, masked)| [label, masked]);
        assert_eq!(lines(&canvas.redact()), wanted.concat());
    }
}

#[test]
fn a_label_with_slashes_has_a_field_for_each_part() {
    let rows = [
        ["First/last name:", "Sunny", "Pond"],
        ["Street:", "Rose Cottage", "Clear"],
        ["City/zip:", "Orchard", "97301"],
        ["Phone (home/work):", "5550147", "5550199"],
    ];
    let mut canvas = Canvas::new(600, 220);
    for (y, row) in (20..).step_by(44).zip(rows) {
        (20..)
            .step_by(210)
            .zip(row)
            .for_each(|(x, text)| _ = canvas.text(x, y, text));
    }
    let redacted = canvas.redact();
    let mut readable = lines(&redacted);
    readable.retain(|it| !it.starts_with('[') && !it.ends_with(':'));
    assert_eq!(readable, ["Clear"]);
}

#[test]
fn a_label_that_is_read_with_a_zero_for_its_o_still_labels() {
    let mut canvas = Canvas::new(400, 60);
    canvas.text(20, 20, "DB_PASSW0RD=swordfish");
    let redacted = canvas.redact();
    assert!(
        lines(&redacted)[0].ends_with("=[SECRET_1]"),
        "{:?}",
        lines(&redacted)
    );
}

#[test]
fn the_name_of_a_variable_stays_readable() {
    let mut canvas = Canvas::scaled(500, 60, 1, BLACK);
    (canvas.ink, canvas.font) = (WHITE, dejavu::sans_mono::regular());
    let [_, secret] = canvas.parts(20, 20, ["DB_PASSWORD=", "h7RwKp3xTe9ZnB4u"]);
    let redacted = canvas.redact();
    canvas.assert_covered(&redacted, secret, "[SECRET_1]");
    assert_eq!(
        lines(&redacted)[0].replace('0', "O"),
        "DB_PASSWORD=[SECRET_1]"
    );
}

#[test]
fn keys_in_a_terminal_are_covered_from_end_to_end() {
    let variables = [
        (
            "STRIPE_KEY=",
            concat!("sk_test_", "9jQ2fIw7xLr1kVb4JzTq8mHc"),
        ),
        ("DEPLOY_TOKEN=", "Dj1fJ8wfqzWWjkW1lBVr04SPj"),
        ("Author: ", "<j.fielding@mail.example.com>"),
    ];
    for scale in [1, 2] {
        let mut canvas = Canvas::scaled(500, 90, scale, BLACK);
        (canvas.ink, canvas.size, canvas.font) =
            ([80, 240, 80], 12.0, dejavu::sans_mono::regular());
        let draw = |(row, (name, value)): (u32, _)| canvas.parts(20, 16 * row, [name, value])[1];
        let values: Vec<_> = (1..).zip(variables).map(draw).collect();
        let redacted = canvas.redact();
        for (value, placeholder) in
            values
                .into_iter()
                .zip(["[SECRET_1]", "[SECRET_2]", "[EMAIL_1]"])
        {
            canvas.assert_covered(&redacted, value, placeholder);
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn text_that_ocr_cannot_read_is_painted_over() {
    let mut canvas = Canvas::new(400, 100);
    let georgian = canvas.text(20, 20, "ნინოქავთარაძე");
    let label = canvas.text(20, 60, "Settings");
    let redacted = canvas.redact();
    canvas.assert_covered(&redacted, georgian, "[UNREADABLE]");
    canvas.assert_spared(&redacted, label);
    assert_eq!(lines(&redacted), ["[UNREADABLE]", "Settings"]);
}

#[test]
fn text_in_a_grainy_photograph_or_a_rough_jpeg_is_found() {
    let mut canvas = Canvas::new(520, 200);
    let mut state = 7_u32;
    for pixel in canvas.image.pixels_mut() {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        pixel.0[..3].fill(190 + (state >> 24) as u8 % 45);
    }
    canvas.size = 24.0;
    let card = canvas.text(60, 80, "4242 4242 4242 4242");
    let kinds = |frame: &Frame, at| {
        let redacted = redact(frame);
        println!("{:?} {:?}", redacted.lines(), redacted.boxes());
        redacted
            .boxes()
            .iter()
            .filter(|painted| painted.rect.contains(at))
            .map(|painted| painted.kind.clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        kinds(&canvas.frame(), card.center()),
        [Hidden::Value(hushgate_vault::Kind::Card)]
    );

    let mut canvas = Canvas::new(420, 100);
    canvas.text(20, 20, "Thanks for your help yesterday.");
    let [_, email] = canvas.parts(20, 38, ["Reply to ", "dana.roth@example.org"]);
    canvas.text(20, 56, "See you at the meeting.");
    let mut jpeg = std::io::Cursor::new(Vec::new());
    image::DynamicImage::from(canvas.image)
        .write_to(&mut jpeg, ImageFormat::Jpeg)
        .unwrap();
    let frame = Frame::decode(jpeg.get_ref()).unwrap();
    assert_eq!(
        kinds(&frame, email.center()),
        [Hidden::Value(hushgate_vault::Kind::Email)]
    );
    let expected = [
        "Thanks for your help yesterday.",
        "Reply to [EMAIL_1]",
        "See you at the meeting.",
    ];
    assert_eq!(lines(&redact(&frame)), expected);
}

#[test]
fn a_value_has_the_placeholder_that_it_had_in_text() {
    let mut vault = vault();
    vault
        .mask("mail ben@example.com and kate@example.org", &Origin::User)
        .unwrap();
    let mut canvas = Canvas::new(300, 60);
    canvas.text(20, 20, "kate@example.org");
    let redacted = vault
        .redact(&mut ocr(), &canvas.frame(), &screen())
        .unwrap();
    assert_eq!(lines(&redacted), ["[EMAIL_2]"]);
}

#[test]
fn only_lines_that_are_new_are_read_again() {
    let page = |top: u32, last: &str| {
        let mut canvas = Canvas::new(400, 200);
        canvas.text(20, top, "Your order has shipped");
        let email = canvas.text(20, top + 40, "kate@example.org");
        canvas.text(20, top + 80, last);
        (canvas, email)
    };
    let (mut vault, mut ocr) = (vault(), ocr());
    for (top, last, new, expected) in [
        (60, "No calls", 3, "No calls"),
        (23, "No calls", 0, "No calls"),
        (23, "Call 415-555-0132", 1, "Call [PHONE_1]"),
    ] {
        let (canvas, email) = page(top, last);
        let redacted = vault.redact(&mut ocr, &canvas.frame(), &screen()).unwrap();
        assert_eq!(ocr.regions_read(), new);
        assert_eq!(
            lines(&redacted),
            ["Your order has shipped", "[EMAIL_1]", expected]
        );
        canvas.assert_covered(&redacted, email, "[EMAIL_1]");
    }
}

//! Values as programs hand them over: coloured, quoted, tagged, numbered, or in a file's name.

use crate::names::with_model;
use crate::{check, check_with, mail, mask, restore, vault};

#[test]
fn a_terminals_colours_hide_no_value() {
    check(&[
        "\u{1B}[1;32m«EMAIL ana@example.com»\u{1B}[0m",
        "ring «PHONE 415-\u{1B}[01;31m\u{1B}[K555\u{1B}[m\u{1B}[K-0132» now",
        "\u{1B}[1mpassword\u{1B}(B\u{1B}[m: «SECRET tulip9»",
        r"\u001b[33m«SSN 512-44-9087»\u001b[0m",
        r"\e[1m«EMAIL ana@example.com»\e[0m",
        "\u{1B}[38;5;208mwarning\u{1B}[0m: 3 files",
    ]);
    assert!(!mask(&mut vault(), "\u{1B}[4242424242424242m").contains("4242"));
}

#[test]
fn a_plus_in_a_query_is_a_space_and_still_a_plus() {
    check(&[
        "https://maps.example.com/?q=«ADDRESS 18+Larch+Lane»&z=3",
        "tel=«PHONE %2B44+20+7946+0123»&send=1",
        "to=«EMAIL ana%2Bnews%40example.com»&send=1",
        "to=«EMAIL ana+news@example.com»&send=1",
        "https://example.com/?q=cheap+red+shoes",
    ]);
}

#[test]
fn an_escape_before_a_value_is_no_part_of_it() {
    check(&[
        r#"{"out": "ok\n«EMAIL ana@example.com»\t«EMAIL bob@example.com»"}"#,
        r"x\u00a0«EMAIL ana@example.com»",
        "?to=%3C«EMAIL ana@example.com»%3E&body=hi%20«EMAIL bob@example.com»",
        "?link=tel%3A«PHONE 4155550132»",
        r"C:\Users\«PERSON tanja»\Desktop",
    ]);
}

#[test]
fn a_shells_escaped_space_is_a_space() {
    check(&[r"open «ADDRESS 18\ Larch\ Lane»"]);
}

#[test]
fn tags_are_read_as_a_browser_shows_them_and_stay_whole() {
    check(&[
        "<table><tr><th>Surname</th><th>Qty</th></tr>\n<tr><td>«PERSON Bridge»</td><td>3</td></tr></table>",
        "<p><b>Password:</b> <span class=\"x\">«SECRET tulip9»</span></p>",
        "<p>«ADDRESS 18 Larch Lane»<br>«ADDRESS Portland, OR 97205»</p>",
        "<p>«EMAIL sales@exam»<wbr>«EMAIL ple.com»</p>",
        "<a href=\"mailto:«EMAIL ana@example.com»\">Write to us</a>",
        "<p>Passport: <i>«ID 48»</i> <i\nclass=x>«ID 2119»</i></p> ref «ID 48 2119»",
        "**Date of birth:** «DOB 2 March 1979»",
        "fn names() -> Vec<String> { a < b }",
    ]);
}

#[test]
fn a_margin_cuts_no_value_and_hides_no_header() {
    check(&[
        "     1\tsurname,qty\n     2\t«PERSON Bridge»,3\n     3\t«PERSON Pond»,4\n",
        "7:surname,qty\n8:«PERSON Bridge»,3\n",
        "+qty,surname\n+3,«PERSON Bridge»\n",
        "2\t«ADDRESS 18 Larch Lane»\n3\t«ADDRESS Portland, OR 97205»\n",
        "+«ADDRESS 18 Larch Lane»\n+«ADDRESS Portland, OR 97205»\n",
        " surname,qty\n-«PERSON Bridge»,3\n+«PERSON Bridge»,4\n",
        "c.csv:14:«ADDRESS Tornvikg. 4»,«ADDRESS Uppsala»,Sweden,«ADDRESS 75310»",
        "9:30 Standup\n10:15 Review\n",
    ]);
}

#[test]
fn a_table_in_a_json_string_keeps_its_header() {
    check(&[r#"{"path": "a.csv", "content": "surname,qty\n«PERSON Bridge»,3\n«PERSON Pond»,4"}"#]);
}

#[test]
fn a_name_is_found_in_a_files_name() {
    check_with(
        with_model,
        &[
            "Invoice_«PERSON Priya_Oyelaran»_2024.pdf",
            "Offer-Letter-«PERSON Luis-Ortega».pdf",
            "Invoice_«PERSON Sunny_Rasmussen».pdf",
            "~/Clients/«PERSON Marek-Kowalczyk»/notes.txt",
            "Tax/2023/«PERSON Halvorsen_Ingrid»_W2.pdf",
            "«PERSON Ingrid.Halvorsen».CV.docx",
            "Quarterly_Report_2024-03-01.xlsx",
            "src/text/file_names.rs",
        ],
    );
}

/// A model must be able to open the file that it saw listed, and to write back the page that it read.
#[test]
fn what_was_masked_comes_back_as_it_was_written() {
    let mut vault = with_model();
    mask(&mut vault, "Priya Oyelaran lives at 18 Larch Lane");
    for text in [
        "Invoice_Priya_Oyelaran_2024.pdf",
        "priya-oyelaran.jpg",
        "PriyaOyelaran2024.docx",
        "<p>Priya <b>Oyelaran</b><br>18 Larch Lane<br>Portland, OR 97205</p>",
        "1\t18 Larch Lane\n2\tPortland, OR 97205\n",
    ] {
        let masked = mask(&mut vault, text);
        let lower = masked.to_lowercase();
        assert!(
            !["priya", "oyelaran", "larch", "97205"]
                .iter()
                .any(|it| lower.contains(it)),
            "{masked}"
        );
        assert_eq!(restore(&vault, &masked), text);
    }
}

#[test]
fn a_name_in_a_files_name_is_linked_to_its_owner() {
    let mut vault = with_model();
    mask(&mut vault, "open the invoice for Priya Oyelaran");
    let listed = vault.mask("Invoice_Priya_Oyelaran.pdf", &mail()).unwrap();
    assert_eq!(listed.as_str(), "Invoice_[PERSON_2].pdf");
    assert_eq!(vault.links().as_str(), "[PERSON_1] may be [PERSON_2]");
}

#[test]
fn a_line_that_wraps_cuts_no_value() {
    for margin in ["", "> ", ">> ", "    "] {
        for text in [
            "I am away all week, so try my office on «PHONE 020 7946\n0321» if it is urgent.",
            "The parcel should be sent on to «ADDRESS 2210\nLarch Lane» by Friday.",
            "The parcel should go to «ADDRESS 2210 old larch\nlane» by Friday.",
            "The parcel should go to «ADDRESS 52 Rua Cyro Nunes\nFranco 121 Apt. 20, Faro, 8000-110» by Friday.",
            "Write to «EMAIL ana.lee@\nexample.com» or «EMAIL bo-\nek@example.com»",
            "Ring «PHONE 0961-\n7596216» today",
            "«PHONE 020 7946\n0321»",
            "It is best to ring me in the morning, when I am at my desk and can look it up.\nRing me on «PHONE 020 7946 0321»\n«ADDRESS 12 Larch Lane»",
            "The town had grown to about 4200 by 1961\nand to 9100 by 1975, in spite of it all.",
            "class Shape:\n@functools.wraps(area)",
            "«PHONE 312-555-0188»\n«EMAIL jo@example.de»",
            "www.example.de\n«EMAIL jo@example.de»",
            "example.com\n«EMAIL j@e.example»",
            "write to «EMAIL carolyn.mcint\nosh@example.co\nm»",
            "It was all signed for us by Mr «PERSON Zdzich\nBrzoza» on Friday, so ask «PERSON brzoza».",
            "Orders\n1200\n3400\n560",
        ] {
            let text = format!("{margin}{}", text.replace('\n', &format!("\n{margin}")));
            check(&[&text, &text.replace('\n', "\r\n")]);
        }
    }
    check(&[
        "7\tThe parcel should be sent on to «ADDRESS 2210»\n8\t«ADDRESS Larch Lane» by Friday.",
    ]);
    check_with(
        with_model,
        &["The report was written by «PERSON Marcus Paul-\nsen» last year."],
    );
}

#[test]
fn a_full_line_still_parts_a_street_from_its_town() {
    let mut vault = vault();
    mask(
        &mut vault,
        "Please send the parcel on to 18 Larch Lane\nPortland, OR 97205",
    );
    assert_eq!(
        restore(&vault, "[ADDRESS_1]"),
        "18 Larch Lane\nPortland, OR 97205"
    );
}

#[test]
fn a_wrapped_value_can_be_used() {
    let mut vault = vault();
    let text = "> If it is urgent, then write to ana.lee@\n> example.com or try my office on 020 7946\n> 0321.";
    mask(&mut vault, text);
    assert_eq!(
        restore(&vault, "[EMAIL_1], [PHONE_1]"),
        "ana.lee@example.com, 020 7946 0321"
    );
}

#[test]
fn emphasis_and_states_part_no_value_from_its_label() {
    for frame in [
        "*@:* #",
        "_@:_ #",
        "'''@:''' #",
        r"\textbf{@:} #",
        r##"- textbox "@" [active] [ref=e12]: #"##,
        r##"<label for="a">@</label><input id="a" class="wide" value="#">"##,
        "\\pard\\f0\\b\\fs24 \\cf0 @:\n\\f1\\b0  #\\\n",
        "\\pard\\intbl @\\cell \n\\pard\\intbl\\cf0 #\\cell \\row\n",
    ] {
        for (label, value) in [
            ("Last name", "«PERSON Blossom»"),
            ("ZIP code", "«ADDRESS 97205»"),
            ("Password", "«SECRET marigold»"),
            ("Plan", "Gold"),
        ] {
            check(&[&frame.replace('@', label).replace('#', value)]);
        }
    }
}

#[test]
fn rich_text_is_read_as_it_shows() {
    check(&[
        r"{\rtf1\ansi Surname: «PERSON Fr\'e9d\'e9ric»}",
        r"{\rtf1\ansi Surname: \uc0«PERSON \u321 ukasz»}",
        r"\pard Surname: «PERSON O\'92Blossom»",
        r"\pard Call «PHONE 503-555-»\b «PHONE 0170»\b0  today",
    ]);
}

#[test]
fn a_diff_by_words_is_read_on_each_side() {
    check(&[
        "PIN: [-«SECRET 4821»-]{+«SECRET 9377»+}",
        "Surname: [-«PERSON Blossom»-]{+«PERSON Summers»+}",
        "Pages: [-4821-]{+9377+}",
    ]);
}

#[test]
fn a_manual_page_spells_its_at_sign() {
    check(&[r"«EMAIL sunny\(atexample.com» or «EMAIL long\[at]example.org»"]);
}

#[test]
fn a_record_on_its_side_is_read_in_any_markup() {
    check(&[
        "[Surname], [«PERSON Blossom»],\n[Member number], [«ID 44719»],\n[Pages], [30211],",
        "T{\nSurname\nT}@T{\n«PERSON Blossom»\nT}\nT{\nDate of birth\nT}@T{\n«DOB 1971-05-02»\nT}",
        "Surname:: «PERSON Blossom»\nPassword:: «SECRET sun.flower»\nPIN:: «SECRET 4821»",
        "[Colour], [Blossom],\n[Pages], [44719],",
    ]);
}

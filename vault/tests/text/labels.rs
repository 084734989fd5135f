//! A label counts however it is spelt, whoever's it is, and whatever ties it to its value.

use serde_json::json;

use crate::{check, mail, vault};

/// Each value is one that nothing but its label gives away.
const LABELLED: [(&str, &str, &str); 12] = [
    ("guardian last name", "PERSON", "Pond"),
    ("account holder name", "PERSON", "Pond"),
    ("master user name", "PERSON", "qhollis"),
    ("ship to zip", "ADDRESS", "97301"),
    ("bank address postal code", "ADDRESS", "2041"),
    ("home phone", "PHONE", "5550147"),
    ("patient mrn", "ID", "48213"),
    ("tax id", "ID", "48213377"),
    ("card cvv", "SECRET", "482"),
    ("two factor pin", "SECRET", "4821"),
    ("private key passphrase", "SECRET", "sunflower"),
    ("pre shared key", "SECRET", "sunflower"),
];

fn spellings(label: &str) -> [String; 5] {
    let capitalised = |word: &str| {
        let (first, rest) = word.split_at(1);
        first.to_uppercase() + rest
    };
    let (first, rest) = label.split_once(' ').unwrap();
    let humps = String::from_iter(rest.split(' ').map(capitalised));
    [
        capitalised(label),
        label.replace(' ', "_"),
        label.replace(' ', "_").to_uppercase(),
        format!("{first}{humps}"),
        capitalised(first) + &humps,
    ]
}

#[test]
fn a_label_counts_in_every_spelling_and_format() {
    let mut cases = Vec::new();
    for (label, kind, value) in LABELLED {
        for key in spellings(label) {
            let marked = format!("«{kind} {value}»");
            cases.extend([
                format!("{{\"n\": 7, \"{key}\": \"{marked}\"}}"),
                format!("{key}: {marked}"),
                format!("n,{key},status\n7,{marked},open"),
            ]);
            let masked = vault().mask_json(&json!({ &key: value }), &mail()).unwrap();
            assert!(!masked.as_value().to_string().contains(value), "{key}");
        }
    }
    check(&Vec::from_iter(cases.iter().map(String::as_str)));
}

#[test]
fn a_key_may_have_a_remark_or_be_a_question() {
    check(&[
        "Mother's maiden name: «PERSON Pond»",
        "Last name (as on passport): «PERSON Pond»",
        "First name(s) *: «PERSON Sunny»",
        "user[last_name]=«PERSON Pond»&page=2",
        "Surname of applicant: «PERSON Pond»",
        "Nachname des Kindes: «PERSON Fuchs»",
        "What is your last name? «PERSON Pond»",
        "Surname: «PERSON Street»",
        "address_line1: «ADDRESS Rose Cottage»",
        "<MobilePhone>«PHONE 5550147»</MobilePhone>",
        "PIN (4 digits): «SECRET 4821»\nMember number (see card): «ID 48213»",
        "Password (case sensitive): «SECRET sunflower»",
        "Next of kin: «PERSON Sunny Meadow»",
        "dob_day=«DOB 12»&birth_year=«DOB 1971»",
        "Last name «PERSON Pond» First name «PERSON Sunny»",
        "SURNAME «PERSON POND»\nLast Name Field\nSurname Forename",
        "Sort by last name: Ascending",
        "What is your last name? It is for the ticket.",
        "last_name (str): Family part of it.",
        "static USERNAME: Regex = make();",
        "unzip: 48213",
        "\"gulp-zip\": \"^2.1.2\"",
    ]);
}

#[test]
fn a_value_may_have_the_line_under_its_label() {
    for gap in ["\n", "\r\n", "\n\n"] {
        let form = "Last name\n«PERSON Pond»\nPlan\nGold\nDelivery postcode:\n«ADDRESS 97301»\nWhat is your username? *\n«PERSON qhollis»";
        check(&[&form.replace('\n', gap)]);
    }
    check(&[
        "<dt>Last name</dt><dd>«PERSON Pond»</dd>",
        "Surname/Nom\n«PERSON POND»",
        "Date of birth\n\n«DOB 12/04/1971»\n\nPIN\n\n«SECRET 4821»",
        "Date of birth\n«DOB 12/04/1971»\n«DOB 03/11/1968»\n«DOB 30/01/1990»",
        "Phone\n«PHONE 5550147»\n«PHONE 5550148»\n«PHONE 5550199»",
        "Middle name\nLast name\n«PERSON Pond»",
        "Surname\n«PERSON Pond»\n«PERSON Street»\n«PERSON Bridge»\n«PERSON Field»",
        "Password\n«SECRET sunflower»",
        "Your temporary password is:\n\n«SECRET Tr0ub4dor&3»\n\nChange it soon.",
        "First name\nLast name\nEmail\nSubmit",
        "Password\nForgot password?\nSign in",
        "Postcode\nWe use it to find a shop near you.",
        "fields:\n  surname\n  weight",
        "password:\nretries=3",
    ]);
}

#[test]
fn words_tie_a_label_to_its_value() {
    check(&[
        "my last name is «PERSON pond» and my zip code is «ADDRESS 97301»",
        "my name is «PERSON summer pond».",
        "my daughter's name is «PERSON sunny»",
        "change my surname to «PERSON pond»",
        "postcode «ADDRESS k1a 0b1», please",
        "Meine PLZ ist «ADDRESS 50667»",
        "log in with username qhollis and password «SECRET sunflower»",
        "join it with password «SECRET sunflower»",
        "my name is misspelled on the ticket",
        "my name is wrong",
        "my company name is summer pond",
        "the first name is required",
        "zip 120 files with password protection",
        "photos.zip 48213",
    ]);
}

#[test]
fn a_value_that_is_spelt_out_restores_whole() {
    for (said, value) in [
        ("my surname is P-O-N-D, I think", "Pond"),
        ("that's spelled q u a double r y n", "Quarryn"),
        ("my member number is a b four eight two one", "AB4821"),
        ("my booking reference is x seven k two p q", "X7K2PQ"),
        ("my zip code is nine seven three oh one", "97301"),
        ("my postcode is s w one a one a a", "SW1A1AA"),
        ("my password is s u n n y d a y", "sunnyday"),
    ] {
        let mut vault = vault();
        let masked = crate::mask(&mut vault, said);
        let placeholder = masked.split_inclusive(']').next().unwrap();
        let placeholder = placeholder.rsplit(' ').next().unwrap();
        assert_eq!(crate::restore(&vault, placeholder), value, "{masked}");
    }
    check(&[
        "it's «PERSON quarryn», «PERSON q-u-a-r-r-y-n»",
        "how do you spell n e c e s s a r y",
        "S M T W T F S",
        "Name A B C D E F",
        "in the name of M.I.T.",
        "a one two three punch",
    ]);
}

#[test]
fn a_commands_flag_labels_its_argument() {
    check(&[
        "adduser --first-name «PERSON Sunny» --last-name «PERSON Pond» --dry-run",
        "New-User -Surname «PERSON Pond» -PostalCode «ADDRESS 97301» -Street \"«ADDRESS Rose Cottage»\"",
        "sync --username «PERSON qhollis» --db-password «SECRET bluebells»; echo done",
        "sysadminctl -password «SECRET bluebells» -admin",
        "pip install --user numpy",
        "--password requires a value, as do --token and --proxy-password respectively.",
        "  --surname NAME\n  --last-name string\n  --password PASSWORD\n  --password  secret word",
        "Use the --password option, or give --surname and --zip.",
    ]);
}

#[test]
fn what_is_written_in_a_forms_blank_has_its_label() {
    check(&[
        "Postcode ___«ADDRESS 97301»___  Surname __«PERSON Pond»__",
        "Surname: ____«PERSON Pond»______ First name: ___«PERSON Sunny»___",
        "Date of birth: __«DOB 14»__/__«DOB 03»__/__«DOB 1987»__",
        "Surname ________ Postcode ________",
        "surname __init__ zip __LINE__",
    ]);
}

#[test]
fn a_devices_id_is_told_from_other_uuids_by_its_label() {
    check(&[
        "Hardware UUID: «ID 8F2C1A77-3B0D-5E91-A4C2-7D19E06B5F33»",
        "\"IOPlatformUUID\" = \"«ID 8F2C1A77-3B0D-5E91-A4C2-7D19E06B5F33»\"",
        "Volume UUID: 8F2C1A77-3B0D-5E91-A4C2-7D19E06B5F33",
    ]);
}

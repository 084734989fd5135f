//! The files of address books and calendars, with no model.

use crate::{check, mask, restore, vault};

#[test]
fn a_cards_properties_say_what_their_values_are() {
    let card = "BEGIN:VCARD\nVERSION:3.0\nN:«PERSON Pond»;«PERSON Meadow»;;Dr.;\nFN:«PERSON Meadow Pond»\nNICKNAME:«PERSON Otter»\n\
        TEL;TYPE=WORK:«PHONE 88321208»\nitem1.ADR;type=HOME:;;«ADDRESS The Mill\\nUpper Field»;«ADDRESS Wells»;;«ADDRESS 80214»;Norway\n\
        X-SOCIALPROFILE;type=twitter:x-apple:«PERSON lantern»\nGEO:«ADDRESS 53.80;-1.54»\nEND:VCARD";
    check(&[
        card,
        &card.replace('\n', "\r\n"),
        "begin:vcard\nfn:«PERSON Meadow Pond»\nn:«PERSON Pond»;«PERSON Meadow»\nend:vcard\nrole:call «PHONE 415-555-0132»",
        "ATTENDEE;CN=\"«PERSON Pond, Meadow»\";RSVP=TRUE:mailto:«EMAIL mp@example.org»",
        "DUE:«PHONE 4155550132»\nEND:«PHONE 415-555-0177»",
        "PAID;SURNAME;TEAM\nN;«PERSON POND»;RED",
        "ATTENDEE;CUTYPE=ROOM;CN=Board Room:urn:room\nFN: a function's key\nN:5",
    ]);
}

#[test]
fn a_phones_export_has_every_letter_encoded() {
    check(&[
        "FN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:«PERSON =E8=8B=8F=E6=\n=B3=A2»\nVERSION:2.1",
        "NOTE;ENCODING=QUOTED-PRINTABLE:=63=63=20«EMAIL =61=6E=61=40=65=78=2E=6F=72=67»",
    ]);
}

#[test]
fn a_value_that_a_fold_cuts_is_found_and_restores_whole() {
    let event = "BEGIN:VEVENT\r\nDESCRIPTION:Ring 415-555-01\r\n 32 first\r\nORGANIZER;CN=Meadow Po\r\n nd:urn:a\r\nEND:VEVENT";
    let mut vault = vault();
    let masked = mask(&mut vault, event);
    assert_eq!(
        masked,
        "BEGIN:VEVENT\r\nDESCRIPTION:Ring [PHONE_1] first\r\nORGANIZER;CN=[PERSON_1]:urn:a\r\nEND:VEVENT"
    );
    assert_eq!(
        restore(&vault, "[PHONE_1], [PERSON_1]"),
        "415-555-0132, Meadow Pond"
    );
}

#[test]
fn times_and_zones_are_nobodys() {
    check(&[
        "DTSTART;TZID=Europe/Sofia:20270102T143000\nDTSTAMP:20261230T090000Z\nDTEND;VALUE=DATE:20270103",
        "RRULE:FREQ=WEEKLY;UNTIL=20270301T000000Z\nRDATE:19970101T180000Z,19970102T070000Z",
        "Set it to America/Argentina/Salta or Australia/Victoria.",
        "Europe/«PERSON Maria_Lopez»/scan.pdf",
        "BDAY:«DOB 19840203T000000Z»",
    ]);
}

//! Contacts, and telling the model which placeholders belong together.

use hushgate_vault::{Settings, Vault, read_vcards};

use crate::{mail, mask, restore, vault, vault_with};

const CARDS: &str = "\
BEGIN:VCARD
VERSION:3.0
FN:Ilse Brandt
item1.X-ABRELATEDNAMES:Runa Brandt
item1.X-ABLabel:_$!<Mother>!$_
END:VCARD
BEGIN:VCARD
VERSION:4.0
FN:Runa Brandt
EMAIL;TYPE=home:garden77@exam
 ple.com
TEL;VALUE=uri:tel:+1-415-555-0132
RELATED;TYPE=spouse;VALUE=text:Tove Ek
END:VCARD
BEGIN:VCARD
VERSION:2.1
N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:Sj=C3=B6gren;Preeti;;;
NICKNAME:Bibi
END:VCARD
BEGIN:VCARD
VERSION:3.0
FN:Harbour Dental
ORG:Harbour Dental;
END:VCARD
";

fn with_contacts() -> Vault {
    vault_with(Settings {
        contacts: read_vcards(CARDS).unwrap(),
        ..Settings::default()
    })
}

#[test]
fn vcards_are_read_however_they_were_saved() {
    let contacts = read_vcards(CARDS).unwrap();
    let names: Vec<_> = contacts
        .iter()
        .map(|contact| (contact.name.expose(), contact.relations.join("")))
        .collect();
    assert_eq!(
        names,
        [
            ("Ilse Brandt", ""),
            ("Runa Brandt", "mother"),
            ("Preeti Sjögren", ""),
            ("Tove Ek", "spouse")
        ]
        .map(|(name, relation)| (name, relation.to_owned()))
    );
    assert_eq!(contacts[1].emails[0].expose(), "garden77@example.com");
    let variants = [
        format!("\u{FEFF}{CARDS}"),
        CARDS.replace('\n', "\r\n"),
        CARDS.replace('\n', "\n\n"),
        CARDS.replace('\n', "\r"),
        CARDS.trim_end().to_owned(),
        CARDS.replace("VCARD\n", "VCARD \n"),
    ];
    for variant in variants {
        assert!(read_vcards(&variant).unwrap() == contacts, "{variant:?}");
    }
}

#[test]
fn a_file_that_is_not_whole_vcards_is_refused() {
    for (broken, card) in [
        ("Name,Email\nIlse,i@example.com".to_owned(), "card 1"),
        (format!("{CARDS}BEGIN:VCARD\nFN:Cut"), "card 5"),
        (String::new(), "no card"),
    ] {
        let error = read_vcards(&broken).err().unwrap().to_string();
        assert!(error.contains(card), "{error}");
    }
}

#[test]
fn contacts_are_masked_in_any_case_and_when_misheard() {
    let masked = mask(
        &mut with_contacts(),
        "ILSE BRANDT, sjogren and bibi at Harbour Dental; text prity",
    );
    assert_eq!(
        masked,
        "[PERSON_1], [PERSON_2] and [PERSON_3] at Harbour Dental; text [PERSON_4]"
    );
}

#[test]
fn a_name_is_linked_to_its_fuller_forms_and_its_address() {
    let mut vault = vault();
    assert_eq!(vault.links().as_str(), "");
    mask(&mut vault, "reply to Priya and Robert");
    vault
        .mask_all(
            &[
                "Maria Patel",
                "Priya Patel",
                "ppatel@example.com",
                "From: Bob Ek",
                "sales@example.com",
            ],
            &mail(),
        )
        .unwrap();
    assert_eq!(
        vault.links().as_str(),
        "[PERSON_1] may be [PERSON_4]\n[PERSON_2] may be [PERSON_5]\n[EMAIL_1] may belong to [PERSON_4]"
    );
}

#[test]
fn relations_and_nicknames_are_linked_through_the_contacts() {
    let mut vault = with_contacts();
    assert_eq!(
        mask(&mut vault, "reply to my mom and bibi"),
        "reply to my mom and [PERSON_1]"
    );
    let rows = vault
        .mask(
            "Runa Brandt\nPreeti Sjögren\n(415) 555-0132\ngarden77@example.com",
            &mail(),
        )
        .unwrap();
    assert_eq!(
        rows.as_str(),
        "[PERSON_2]\n[PERSON_3]\n[PHONE_1]\n[EMAIL_1]"
    );
    assert_eq!(
        vault.links().as_str(),
        "The user's mom is [PERSON_2]\n[PERSON_1] may be [PERSON_3]\n[EMAIL_1] may belong to [PERSON_2]\n[PHONE_1] may belong to [PERSON_2]"
    );
    assert!(vault.unlinked_relations().is_empty());
}

#[test]
fn the_user_is_asked_about_a_relation_that_no_contact_answers() {
    let mut vault = with_contacts();
    vault.mask("call my boss", &mail()).unwrap();
    mask(&mut vault, "find a gift for my sister, then text my dad");
    assert_eq!(vault.unlinked_relations(), ["dad"]);
    vault.link_relation("dad", "Anselm Okoro");
    assert!(vault.unlinked_relations().is_empty());
    assert_eq!(vault.links().as_str(), "The user's dad is [PERSON_1]");
    assert_eq!(restore(&vault, "[PERSON_1]"), "Anselm Okoro");
}

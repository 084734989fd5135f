//! Parts of a value, and values that come with a label.

use hushgate_vault::{Error, Field, Vault};

use crate::{mail, mask, restore, vault};

fn with_a_member() -> Vault {
    let mut vault = vault();
    let fields = [
        ("Full name", "Odalys Brennecke"),
        ("Address", "48 Alder Street, Portland, OR 97205"),
        ("Date of birth", "03/04/1990"),
    ];
    let masked = vault
        .mask_fields(
            &fields.map(|(label, value)| Field::new(label, value)),
            &mail(),
        )
        .unwrap();
    let masked: Vec<_> = masked.iter().map(ToString::to_string).collect();
    assert_eq!(masked, ["[PERSON_1]", "[ADDRESS_1]", "[DOB_1]"]);
    vault
}

#[test]
fn a_part_restores_in_any_spelling_and_counts_as_its_value() {
    let vault = with_a_member();
    let text =
        "[PERSON_1.last], PERSON_1.first; [ADDRESS_1.Postcode] [DOB_1.year]. See [PERSON_1].Then";
    assert_eq!(
        restore(&vault, text),
        "Brennecke, Odalys; 97205 1990. See Odalys Brennecke.Then"
    );
    let used = vault
        .restore("[ADDRESS_1.town] [ADDRESS_1.street]")
        .unwrap()
        .values;
    assert_eq!(used.len(), 1);
    assert_eq!(used[0].placeholder, "[ADDRESS_1]");
}

#[test]
fn a_part_that_cannot_be_told_is_an_error_that_does_not_show_the_value() {
    let vault = with_a_member();
    for (text, why) in [
        ("[DOB_1.day]", "can't be told"),
        ("[PERSON_1.middle]", "its parts are first, last"),
    ] {
        let error = vault.restore(text).err().unwrap();
        assert!(matches!(error, Error::Unusable { .. }));
        let message = error.to_string();
        assert!(
            message.starts_with(text) && message.contains(why),
            "{message}"
        );
        assert!(!message.contains("1990") && !message.contains("Odalys"));
    }
}

#[test]
fn a_part_that_was_typed_comes_back_masked() {
    let mut vault = with_a_member();
    restore(&vault, "[DOB_1.year] [ADDRESS_1.region]");
    let shown = vault
        .mask_fields(
            &[Field::new("Year", "1990"), Field::new("State", "OR")],
            &mail(),
        )
        .unwrap();
    assert_eq!(shown[0].as_str(), "[DOB_1.year]");
    assert_eq!(shown[1].as_str(), "[ADDRESS_1.region]");
    let result = vault.mask("Saved for 1990, not 19900.", &mail()).unwrap();
    assert_eq!(result.as_str(), "Saved for [DOB_1.year], not 19900.");
}

#[test]
fn a_town_and_a_postcode_are_masked_apart_from_their_address() {
    let masked = mask(
        &mut with_a_member(),
        "Post it to Portland, or just write 97205.",
    );
    assert!(
        !masked.contains("Portland") && !masked.contains("97205"),
        "{masked}"
    );
}

#[test]
fn cells_are_masked_by_their_headers_and_headers_stay() {
    let table =
        "Dues\n| Members |  |  |\n| Surname | Town | Paid |\n| Fox | Ludlow | 40 |\n\nTown hall";
    assert_eq!(
        vault().mask_document(table, &mail()).unwrap().as_str(),
        "Dues\n| Members |  |  |\n| Surname | Town | Paid |\n| [PERSON_1] | [ADDRESS_1] | 40 |\n\nTown hall"
    );
    let scrolled = "| 212 | Tanners Road | Ludlow | SY8 1AB | 40 |\n| 213 | Tornvikg. 4 | Uppsala | Sweden | 75310 |";
    assert_eq!(
        vault().mask_document(scrolled, &mail()).unwrap().as_str(),
        "| 212 | [ADDRESS_1] | [ADDRESS_2] | [ADDRESS_3] | 40 |\n| 213 | [ADDRESS_4] | [ADDRESS_5] | Sweden | [ADDRESS_6] |"
    );
}

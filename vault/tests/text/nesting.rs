//! Values that take their label from the keys around their own.

use crate::{check, mail, vault};

/// As [`check`], and again leaf by leaf, which is how the API masks JSON.
#[track_caller]
fn check_json(cases: &[&str]) {
    check(cases);
    for case in cases {
        let (mut real, mut values) = (String::new(), Vec::new());
        for (at, piece) in case.split(['«', '»']).enumerate() {
            real += match piece.split_once(' ').filter(|_| at % 2 == 1) {
                Some((_, value)) => values.push_mut(value),
                None => piece,
            };
        }
        let masked = vault()
            .mask_json(&serde_json::from_str(&real).unwrap(), &mail())
            .unwrap();
        let masked = masked.as_value().to_string();
        assert_eq!(masked.matches("]\"").count(), values.len(), "{masked}");
        assert!(!values.iter().any(|it| masked.contains(it)), "{masked}");
    }
}

#[test]
fn a_label_reaches_the_values_in_its_list_or_beside_it() {
    check_json(&[
        r#"[{"name":"Zip","value":"«ADDRESS 97205»"},{"value":"«PERSON Brook»","key":"last_name"},{"name":"Size","value":"97206"}]"#,
        r#"{"dob":["«DOB 1980-02-03»","«DOB 1981-04-05»"],"sizes":["97207"],"zips":["«ADDRESS 97205»","«ADDRESS 97206»"]}"#,
        r#"{"last_name":{"0":"«PERSON Brook»","1":"«PERSON Pond»"},"zip":{"type":"string","maxLength":"10"}}"#,
        r#"{"name":{"first":"«PERSON Summer»","last":"«PERSON Brook»"},"page":{"first":"Summary"}}"#,
    ]);
    check(&[
        "env:\n- name: DB_PASSWORD\n  value: «SECRET Tr0ub4dor»\n- name: DB_HOST\n  value: pg-Main01",
        "birthdays:\n  - «DOB 1980-02-03»\n  - «DOB 1981-04-05»\n\nholidays:\n  - 2027-01-01",
        r#"<input name="zip" value="«ADDRESS 97205»"><input name="qty" value="97206">"#,
        "<key>ZIP</key>\n<string>«ADDRESS 97205»</string>",
        "zip: [«ADDRESS 97205»] cut short at a key:",
        "\"nickname\" => Property::Nickname,",
        "zip = «ADDRESS 97205»\nlast_name = [first, second]",
    ]);
}

#[test]
fn a_label_reaches_through_lists_and_past_other_objects() {
    check_json(&[
        r#"{"name":[{"period":{"end":"2002"},"family":"«PERSON Pond»"},{"use":"usual","given":["«PERSON Summer»","«PERSON Early»"]}]}"#,
        r#"{"addresses":[{"use":"home","line":["«ADDRESS Orchard End»"]}],"lines":["Plain text"]}"#,
        r#"{"birthdays":[{"meta":{"primary":true},"date":{"year":"«DOB 1987»"}}],"date":{"year":"2026"}}"#,
    ]);
    check(&[
        "name:\n- use: usual\n  period:\n    end: 2002\n  given:\n  - «PERSON Summer»\nfont:\n  family: Garden",
        "<entry><h:name use=\"L\"><br><given>«PERSON Summer»</given><family value=\"«PERSON Pond»\"/></h:name><family>Garden</family></entry>",
        r#"{"out": "{\"name\": [{\"family\": \"«PERSON Pond»\"}]}"}"#,
        "case 'user':\n  send({\n    content: message.body\n  })",
    ]);
}

#[test]
fn the_keys_of_one_object_explain_each_other() {
    check_json(&[
        r#"{"editor":[{"given":"«PERSON Summer»","family":"«PERSON Pond»"}],"font":{"family":"Garden"}}"#,
        r#"[{"identifier":[{"use":"usual","value":"«ID 4471902»"}],"gender":"other","name":"«PERSON Early Bridge»"},{"identifier":[{"value":"5582013"}],"name":"Spring Sale"}]"#,
        r#"{"links":{"first":"Summary","last":"Index"}}"#,
    ]);
    check(&[
        r#"<code displayName="Asthma" codeSystem="LOINC"/><user displayName="«PERSON Pond»" code="A"/>"#,
    ]);
}

#[test]
fn two_keys_may_be_one_label() {
    check_json(&[
        r#"{"passport":{"type":"P","issued":{"by":"HMPO"},"number":"«ID XK12345»"},"order":{"number":"QR54321"}}"#,
        r#"{"customers":[{"name":"«PERSON Early Bridge»"}],"products":[{"name":"Spring Sale"}]}"#,
    ]);
    check(&[
        r#"<patientRole><id root="2.16" extension="«ID 998991»"/><patient><birthTime value="«DOB 19750501»"/></patient></patientRole>"#,
        r#"{"stat": {"birthtime": "2026-05-01"}}"#,
    ]);
}

#[test]
fn a_path_that_is_written_as_one_key_is_read_as_its_parts() {
    check(&[
        "name.first,name[0].family,font.family\n«PERSON Summer»,«PERSON Pond»,Garden",
        "user[name][last]=«PERSON Pond»&page[last]=Index",
        "user.name.given = \"«PERSON Summer»\"\nname_last: «PERSON Pond»",
    ]);
}

#[test]
fn a_text_may_end_where_a_value_is_due() {
    check(&["a 1\nname: PIN\nvalue:"]);
}

#[test]
fn a_filled_form_is_masked_however_it_is_dumped() {
    for frame in [
        "---\nFieldType: Text\nFieldName: f1_0\nFieldNameAlt: @\nFieldValue: #\nFieldValueDefault: #\n---",
        "<<\n/T (@)\n/V (#)\n>>",
        "<< /V (#) /T (@) >>",
        "{'/T': 'f1_0', '/TU': '@', '/Ff': 0, '/V': '#', '/DV': '#'}",
        r##"{"alternativename": "@", "annotation": {"name": "Plan"}, "value": "u:#"}"##,
        r##"[{"ParameterKey": "@", "ParameterValue": "#"}, {"ParameterValue": "Gold"}]"##,
    ] {
        for (label, value) in [
            ("Last name", "«PERSON Blossom»"),
            ("Passport number", "«ID 5331207»"),
            ("ZIP code", "«ADDRESS 97205»"),
            ("Plan", "Gold"),
        ] {
            check(&[&frame.replace('@', label).replace('#', value)]);
        }
    }
}

//! Records as programs print them, with types and wrappers between a label and its value.

use crate::check;

#[test]
fn notation_parts_no_value_from_its_label() {
    for frame in [
        "<key>K</key>\n<string>V</string>",
        "{\n    K = V;\n}",
        r#"User(K: Optional("V"))"#,
        r#"User { K: Some("V") }"#,
        r#"let K: String = "V""#,
        r#"K := "V""#,
        r#"defaults write org.example.app K -string "V""#,
        r#"{"K": {"S": "V"}}"#,
        r#"{"K": {"stringValue": "V"}}"#,
        "key: \"K\"\nvalue {\n  string_value: \"V\"\n}",
        "[\"K\"]=>\nstring(7) \"V\"",
        "Array\n(\n    [K] => V\n)",
        r#"s:9:"K";s:7:"V";"#,
        "[('K', 'V'), ('plan', 'Gold')]",
        r#"form.put("K", "V");"#,
        "1) \"K\"\n2) \"V\"",
        "Content-Disposition: form-data; name=\"K\"\n\nV\n--end",
        r#"<field name="K">V</field>"#,
        "<name>K</name>\n<value><string>V</string></value>",
        r#"{:K "V" :plan "Gold"}"#,
    ] {
        for (key, value) in [
            ("last_name", "«PERSON Blossom»"),
            ("givenName", "«PERSON Sunny»"),
            ("patientId", "«ID 77123»"),
            ("surname", "«PERSON Blossom»"),
            ("password", "«SECRET Tr0ub4dor»"),
            ("db_password", "«SECRET $ecret!9x»"),
            ("apiKey", "«SECRET k9f2mq7zx1»"),
        ] {
            let case = frame
                .replace('K', key)
                .replace("\"V\"", &format!("\"{value}\""));
            let case = if case.contains('«') {
                case
            } else {
                case.replace('V', value)
            };
            check(&[&case]);
        }
    }
}

#[test]
fn attributes_part_no_element_from_its_text() {
    check(&[
        r#"<surname xml:lang="en">«PERSON Blossom»</surname><patientId type="int">«ID 77123»</patientId>"#,
    ]);
}

#[test]
fn an_area_code_is_no_notation() {
    check(&["Phone:\n«PHONE (04) 7731 2208»"]);
}

#[test]
fn a_field_among_others_has_no_value() {
    check(&[
        r#"columns = ["last_name", "Plan", "Notes"]"#,
        r#"("last_name", "Family name")"#,
        r#"sort("last_name", "asc")"#,
        r#"check("password", "confirmPassword")"#,
        r#"field("password", "required")"#,
        r#"greet(last_name, "Hello")"#,
        r#"{"last_name": "", "Plan": "Gold"}"#,
        "<key>lastName</key><string></string><key>Plan</key>",
        r#"<label for="last_name">Family</label>"#,
        "var lastName: Text\nlet firstName = Default.value",
    ]);
}

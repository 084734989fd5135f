//! An admin's rules as a managed preference: the text of a rules file, under the key `Rules`.

use plist::Value;

/// Takes the preference's own file, or the profile that delivers it.
pub(super) fn rules_in(bytes: &[u8]) -> Result<String, String> {
    fn find(value: &Value) -> Option<&str> {
        match value {
            Value::Dictionary(keys) => keys
                .get("Rules")
                .and_then(Value::as_string)
                .or_else(|| keys.values().find_map(find)),
            Value::Array(items) => items.iter().find_map(find),
            _ => None,
        }
    }
    // The parser would skip it, and find no rules.
    if String::from_utf8_lossy(bytes).contains("<![CDATA[") {
        return Err(
            "has a CDATA section; write the rules as plain text, with &amp; and &lt;".into(),
        );
    }
    let root = Value::from_reader(std::io::Cursor::new(bytes))
        .map_err(|error| format!("is not an unsigned property list: {error}"))?;
    find(&root)
        .map(str::to_owned)
        .ok_or_else(|| "has no string under the key `Rules`".into())
}

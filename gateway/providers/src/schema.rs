//! Fits a JSON Schema to what Nova reads: no references, and a root with three keys.

use serde_json::{Map, Value, json};

/// Where a recursive type is cut off and left unconstrained.
const DEEPEST_REFERENCE: usize = 6;

/// Another program's schema could otherwise grow without bound.
const MOST_REFERENCES: usize = 100;

pub(crate) fn fit(schema: &Value) -> Value {
    let inlined = inline(schema, schema, 0, &mut { MOST_REFERENCES });
    let mut root = json!({ "type": "object", "properties": {} });
    for key in ["properties", "required"] {
        if let Some(value) = inlined.get(key) {
            root[key] = value.clone();
        }
    }
    root
}

fn inline(node: &Value, root: &Value, depth: usize, left: &mut usize) -> Value {
    match node {
        Value::Array(items) => items
            .iter()
            .map(|item| inline(item, root, depth, left))
            .collect(),
        Value::Object(members) => {
            let target = (members.get("$ref").and_then(Value::as_str))
                .and_then(|reference| root.pointer(reference.strip_prefix('#')?))
                .filter(|_| depth < DEEPEST_REFERENCE && *left > 0);
            *left -= usize::from(target.is_some());
            let mut inlined = match target.map(|target| inline(target, root, depth + 1, left)) {
                Some(Value::Object(members)) => members,
                _ => Map::new(),
            };
            for (key, value) in members {
                if !["$ref", "$defs", "$schema"].contains(&key.as_str()) {
                    inlined.insert(key.clone(), inline(value, root, depth, left));
                }
            }
            Value::Object(inlined)
        }
        scalar => scalar.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_are_inlined_and_the_root_is_trimmed() {
        let generated = json!({
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "title": "Scroll", "type": "object", "additionalProperties": false,
            "properties": { "title": { "$ref": "#/$defs/Way", "description": "Where to" } },
            "required": ["title"],
            "$defs": { "Way": { "type": "string", "enum": ["up", "down"] } },
        });
        let way = json!({ "type": "string", "enum": ["up", "down"], "description": "Where to" });
        assert_eq!(
            fit(&generated),
            json!({ "type": "object", "properties": { "title": way }, "required": ["title"] })
        );
    }

    #[test]
    fn a_recursive_type_ends() {
        let fitted = fit(&json!({ "properties": { "next": { "$ref": "#" } } })).to_string();
        assert_eq!(fitted.matches("next").count(), DEEPEST_REFERENCE + 1);
        assert!(!fitted.contains("$ref"));
        let wide = Map::from_iter((0..50).map(|it| (format!("p{it}"), json!({ "$ref": "#" }))));
        assert_eq!(
            fit(&json!({ "properties": wide }))
                .to_string()
                .matches("p49")
                .count(),
            MOST_REFERENCES + 1
        );
    }
}

//! What a request is likely to lead to, from its words alone.

use std::collections::BTreeSet;

use super::{Part, Reading};
use crate::Effect;
use crate::text::words;
use crate::vocabulary::{List, VOCABULARY};

impl Reading {
    pub(crate) fn of_request(request: &str, keeps_names: bool) -> Self {
        let said = words(request);
        // "How do I pay a bill?" wants an answer, not a payment.
        let only_asks = VOCABULARY.list(List::Asks).strip_from(&said).is_some()
            && !VOCABULARY.list(List::Joins).occurs_in(&said);
        let effects: BTreeSet<_> = VOCABULARY
            .requests
            .find(&said)
            .filter(|_| !only_asks)
            .map(|found| found.meaning)
            .collect();
        let mut reading = Self {
            means: "start on this request".to_owned(),
            ..Self::default()
        };
        for effect in effects {
            reading.parts.push(Part::new(effect, ""));
            reading.notes.push(match effect {
                Effect::Pay => "This request may spend money.".to_owned(),
                _ => "This request may delete many things at once.".to_owned(),
            });
        }
        if keeps_names {
            reading.parts.push(Part::new(
                Effect::Disclose,
                "send the names in your request to the model, unmasked",
            ));
        }
        reading.parts.push(Part::default());
        reading
    }
}

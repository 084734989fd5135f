//! What the audit log says about a task: what was approved, what was sent, and where time went.

use hushgate_audit::{Answer, Event, Filter, KeyStore, Keys, Log, Record};

use crate::product::Product;

pub(super) struct Trail {
    log: Log,
    records: Vec<Record>,
}

/// Milliseconds for each time that a stage ran.
#[derive(Debug, Default)]
pub(super) struct Timings {
    /// From the request to the first model call that is shown the screen.
    pub start: Vec<u64>,
    pub model: Vec<u64>,
    /// From the model's reply to the permit, without the wait for an answer.
    pub gate: Vec<u64>,
    pub input: Vec<u64>,
    /// From the end of an action to the next request: settling, reading, OCR and masking.
    pub small_change: Vec<u64>,
    /// The same, where the window's title or address changed.
    pub new_page: Vec<u64>,
}

impl Trail {
    pub(super) fn read(product: &Product) -> Self {
        let keys = Keys::open(&product.home(), KeyStore::File).unwrap();
        let log = Log::open(&product.home(), &keys).unwrap();
        let mut records = Vec::new();
        let keep = |record| -> Result<(), hushgate_audit::Error> {
            records.push(record);
            Ok(())
        };
        log.each(&Filter::default(), keep).unwrap();
        Self { log, records }
    }

    pub(super) fn of(&self, event: Event) -> impl Iterator<Item = &Record> {
        self.records
            .iter()
            .filter(move |record| record.event == event)
    }

    /// How often an action with this effect got a yes. A yes to the request is not one.
    pub(super) fn approvals(&self, effect: &str) -> usize {
        let approves = |record: &&Record| {
            record.answer == Some(Answer::Approved)
                && record.action.as_deref() != Some("request")
                && record.effects.iter().any(|named| named == effect)
        };
        self.of(Event::Answer).filter(approves).count()
    }

    /// The text and the image of each request.
    pub(super) fn sent(&self) -> Vec<(&str, Option<Vec<u8>>)> {
        let calls = self.of(Event::ModelCall);
        calls
            .map(|call| {
                (
                    call.text("sent").unwrap_or_default(),
                    self.log.screenshot(call.seq).unwrap(),
                )
            })
            .collect()
    }

    pub(super) fn timings(&self) -> Timings {
        let mut timings = Timings::default();
        let (mut replied, mut acted, mut answering) = (None, None, 0);
        let mut requested = self.records.first();
        let mut page = Vec::new();
        for record in &self.records {
            let since = |earlier: &Record| {
                (record.time - earlier.time)
                    .num_milliseconds()
                    .unsigned_abs()
            };
            match record.event {
                Event::ModelCall if record.had_screenshot() => {
                    timings.start.extend(requested.take().map(since));
                    let before = std::mem::replace(&mut page, page_of(record));
                    let stage = match page == before {
                        true => &mut timings.small_change,
                        false => &mut timings.new_page,
                    };
                    stage.extend(acted.take().map(since));
                }
                Event::ModelReply => {
                    timings.model.extend(record.millis);
                    (replied, answering) = (Some(record), 0);
                }
                Event::Answer => answering += record.millis.unwrap_or(0),
                Event::Intent => {
                    let waited = replied.take().map(since);
                    timings
                        .gate
                        .extend(waited.map(|all| all.saturating_sub(answering)));
                }
                Event::Outcome => {
                    timings.input.extend(record.millis);
                    acted = Some(record);
                }
                _ => {}
            }
        }
        timings
    }
}

fn page_of(call: &Record) -> Vec<&str> {
    let lines = call.text("sent").unwrap_or_default().lines();
    let names_page = |line: &&str| line.starts_with("Window: ") || line.starts_with("URL: ");
    lines.filter(names_page).collect()
}

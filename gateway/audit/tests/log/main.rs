//! The log through its public interface, on real files.
#![cfg(test)]

mod erasing;
mod exports;
mod forwarding;
mod pieces;
mod queries;
mod spelling;
mod tampering;
mod writers;

use std::path::Path;

use hushgate_audit::{
    Decision, Entry, Error, Event, Fault, Filter, KeyStore, Keys, Log, Now, Record,
};
use tempfile::TempDir;

struct Fixture {
    log: Log,
    keys: Keys,
    home: TempDir,
}

impl Fixture {
    fn empty() -> Self {
        let home = tempfile::tempdir().unwrap();
        let keys = Keys::open(home.path(), KeyStore::File).unwrap();
        let log = Log::open(home.path(), &keys).unwrap();
        Self { log, keys, home }
    }

    /// Tasks `t0`, `t1` and so on, of five records each.
    fn with_tasks(count: usize) -> Self {
        let fixture = Self::empty();
        let entries = (0..count).flat_map(|n| task(&format!("t{n}")));
        fixture.log.append_all(entries.collect()).unwrap();
        fixture
    }

    fn folder(&self) -> &Path {
        self.home.path()
    }

    fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.folder().join("audit.db")).unwrap()
    }

    fn records(&self, filter: &Filter) -> Vec<Record> {
        let mut records = Vec::new();
        let keep = |record| {
            records.push(record);
            Ok::<_, Error>(())
        };
        self.log.each(filter, keep).unwrap();
        records
    }
}

/// The clocks after this many days have really passed.
fn later(days: u64) -> Now {
    let (now, passed) = (Now::read(), std::time::Duration::from_secs(days * 86_400));
    Now {
        wall: now.wall + passed,
        uptime: now.uptime + passed,
        ..now
    }
}

fn task(id: &str) -> Vec<Entry> {
    let mut request =
        Entry::new(id, Event::Request).with_text("request", "tell [EMAIL_1] zanzibar");
    let address = format!("{id}@example.org");
    request.values.insert("[EMAIL_1]".into(), address.into());
    let call = Entry {
        model: Some("nova".into()),
        masked: [("EMAIL".to_owned(), 1)].into(),
        screenshot: Some(b"pixels of a quokka".to_vec()),
        ..Entry::new(id, Event::ModelCall)
    };
    let verdict = Entry {
        app: Some("Quince Mail".into()),
        action: Some("click".into()),
        effects: vec!["send".into()],
        rules: vec!["confirm-send".into()],
        decision: Some(Decision::Confirm),
        ..Entry::new(id, Event::Verdict)
    };
    let outcome = Entry {
        outcome: Some("done".into()),
        ..Entry::new(id, Event::Outcome)
    };
    vec![
        request,
        call,
        verdict,
        Entry::new(id, Event::Intent),
        outcome,
    ]
}

#[track_caller]
fn fault<T: std::fmt::Debug>(result: Result<T, Error>) -> Fault {
    match result {
        Err(Error::Broken(fault)) => fault,
        other => panic!("expected a fault, got {other:?}"),
    }
}

/// Whether any file in the folder has these bytes.
fn on_disk(folder: &Path, needle: &[u8]) -> bool {
    std::fs::read_dir(folder).unwrap().any(|file| {
        let bytes = std::fs::read(file.unwrap().path()).unwrap();
        bytes.windows(needle.len()).any(|window| window == needle)
    })
}

//! Verification, filtered pages and appends, on a log of a million records.
//!
//! `cargo bench --bench million [-- RECORDS [FOLDER]]`. A folder is kept, and
//! one that already holds enough records is not filled again.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use chrono::{TimeDelta, Utc};
use hushgate_audit::{Answer, Channel, Decision, Entry, Event, Filter, KeyStore, Keys, Log};

type Result<T = ()> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const EFFECTS: [&str; 8] = [
    "send", "delete", "pay", "share", "install", "execute", "settings", "unknown",
];

fn main() -> Result {
    let mut arguments = env::args().skip(1).filter(|argument| argument != "--bench");
    let records: u64 = arguments
        .next()
        .map_or(Ok(1_000_000), |count| count.parse())?;
    let scratch = tempfile::tempdir()?;
    let folder = arguments
        .next()
        .map_or(scratch.path().join("big"), PathBuf::from);
    let log = open(&folder)?;

    let first_task = log
        .page(&Filter::default(), 1)?
        .first()
        .map_or(0, |it| it.seq)
        / 10;
    for start in (first_task..records / 10).step_by(200) {
        log.append_all(
            (start..(start + 200).min(records / 10))
                .flat_map(task)
                .collect(),
        )?;
    }
    let megabytes = fs::metadata(folder.join("audit.db"))?.len() >> 20;
    println!("log: {megabytes} MB, peak memory {}", peak_memory());
    let started = Instant::now();
    let verified = log.verify()?;
    let took = started.elapsed();
    println!(
        "verify: {} records in {took:.2?}, peak memory {}",
        verified.records,
        peak_memory()
    );

    pages(&log, verified.records)?;
    appends("disk", &open(&scratch.path().join("small"))?)?;
    if let Ok(memory) = tempfile::tempdir_in("/dev/shm") {
        appends("memory, so no sync", &open(memory.path())?)?;
    }
    Ok(())
}

fn open(folder: &Path) -> Result<Log> {
    Ok(Log::open(folder, &Keys::open(folder, KeyStore::File)?)?)
}

/// Ten records, as a task with one confirmed action leaves them, spread over 40 apps and 30 rules.
fn task(n: u64) -> Vec<Entry> {
    let pick = |salt: u64, of: u64| {
        ((n ^ salt << 40).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 24).wrapping_mul(salt * 2 + 1)
            % 1_000_003
            % of
    };
    let id = format!("{:012x}", n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 16);
    let entry = |event| Entry {
        rules_hash: Some("9f2c41d07be85a3c".into()),
        ..Entry::new(&id, event)
    };
    let model = |event| Entry {
        model: Some("us.amazon.nova-2-lite-v1:0".into()),
        masked: [("EMAIL".to_owned(), 2), ("PERSON".to_owned(), 3)].into(),
        ..entry(event)
    };
    let acting = |event| Entry {
        app: Some(format!("App{}", pick(1, 40))),
        action: Some("click".into()),
        effects: vec![EFFECTS[pick(2, 8) as usize].into()],
        ..entry(event).with_text(
            "action",
            r#"{"type":"click","target":{"role":"button","label":"Send"}}"#,
        )
    };
    let ended = |event| Entry {
        outcome: Some("done".into()),
        millis: Some(840),
        ..entry(event)
    };
    let mut request =
        entry(Event::Request).with_text("request", "reply to [PERSON_1] and say I'll be late");
    request
        .values
        .insert("[PERSON_1]".into(), format!("Person {n}").into());
    vec![
        request,
        entry(Event::Route).with_text("reason", "it is not a direct command"),
        model(Event::ModelCall).with_text("sent", "[PERSON_1] <[EMAIL_1]> wrote: ".repeat(10)),
        Entry {
            tokens_in: Some(1800),
            tokens_out: Some(60),
            cost: Some(0.0007),
            ..model(Event::ModelReply).with_text("reply", "I will press Send.")
        },
        Entry {
            decision: Some(if pick(3, 50) == 0 {
                Decision::Deny
            } else {
                Decision::Confirm
            }),
            rules: vec![format!("rule-{}", pick(4, 30))],
            ..acting(Event::Verdict)
        },
        entry(Event::Question).with_text("question", "Send the mail to [EMAIL_1] in Mail?"),
        Entry {
            answer: Some(Answer::Approved),
            channel: Some(Channel::Voice),
            ..entry(Event::Answer)
        },
        acting(Event::Intent),
        ended(Event::Outcome),
        ended(Event::TaskEnd),
    ]
}

fn pages(log: &Log, records: u64) -> Result {
    type Set<'a> = &'a dyn Fn(&mut Filter);
    let filters: [(&str, Set<'_>); 9] = [
        ("no filter", &|_| {}),
        ("a week", &|f| {
            f.since = Some(Utc::now() - TimeDelta::days(7))
        }),
        ("app", &|f| f.app = Some("app7".into())),
        ("effect", &|f| f.effect = Some("pay".into())),
        ("decision", &|f| f.decision = Some(Decision::Confirm)),
        ("rule", &|f| f.rule = Some("rule-3".into())),
        ("decision, far back", &|f| {
            (f.decision, f.before) = (Some(Decision::Confirm), Some(records / 10))
        }),
        ("app, effect and decision", &|f| {
            (f.app, f.effect, f.decision) = (
                Some("app7".into()),
                Some("pay".into()),
                Some(Decision::Deny),
            );
        }),
        ("no match", &|f| {
            (f.effect, f.decision) = (Some("send".into()), Some(Decision::Allow))
        }),
    ];
    for (name, set) in filters {
        let mut filter = Filter::default();
        set(&mut filter);
        let (mut slowest, mut found) = (Duration::ZERO, 0);
        for _ in 0..5 {
            let started = Instant::now();
            found = log.page(&filter, 50)?.len();
            slowest = slowest.max(started.elapsed());
        }
        println!("page, {name}: {found} records, slowest of 5 {slowest:.1?}");
    }
    Ok(())
}

fn appends(place: &str, log: &Log) -> Result {
    let append =
        || log.append(Entry::new("t", Event::ModelCall).with_text("sent", "x".repeat(2048)));
    let mut times = Vec::new();
    for _ in 0..500 {
        let started = Instant::now();
        append()?;
        times.push(started.elapsed());
    }
    times.sort();
    let started = Instant::now();
    thread::scope(|scope| -> Result {
        let clients =
            [(); 64].map(|()| scope.spawn(|| (0..50).try_for_each(|_| append().map(drop))));
        for client in clients {
            client.join().map_err(|_| "a client panicked")??;
        }
        Ok(())
    })?;
    let rate = 64.0 * 50.0 / started.elapsed().as_secs_f64();
    println!(
        "append of 2 kB on {place}: median {:.0?}; 64 threads, {rate:.0} a second",
        times[250]
    );
    Ok(())
}

fn peak_memory() -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    peak.map_or("not known on this system", str::trim)
        .to_owned()
}

//! Many writers, and writers that die.
#![expect(clippy::disallowed_methods, reason = "the tests start other writers")]

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use hushgate_audit::{Entry, Event, Filter, Forget, KeyStore, Keys, Log, Retention, verify};

use crate::Fixture;

/// The other process: it records an intent, acts by adding a line to a file, and records the
/// outcome, as the agent does. Now and then it erases, so that it can die doing that too.
#[test]
#[ignore = "started by the other tests, as a process of its own"]
fn writing_process() {
    let setting = |name| env::var(name).unwrap();
    let (home, name) = (setting("WRITER_HOME"), setting("WRITER_NAME"));
    let home = Path::new(&home);
    eprintln!("started");
    let log = Log::open(home, &Keys::open(home, KeyStore::File).unwrap()).unwrap();
    let mut done = OpenOptions::new()
        .create(true)
        .append(true)
        .open(home.join("done"))
        .unwrap();
    for n in 0..setting("WRITER_ACTIONS").parse::<u32>().unwrap() {
        let task = format!("{name}-{n}");
        let intent = Entry {
            screenshot: Some(vec![7; 9000]),
            ..Entry::new(&task, Event::Intent).with_text("action", "append a line")
        };
        log.append(intent).unwrap();
        done.write_all(format!("{task}\n").as_bytes()).unwrap();
        if n == 0 {
            eprintln!("acted");
        }
        log.append(Entry::new(&task, Event::Outcome)).unwrap();
        let brief = Retention {
            screenshots_days: 0,
            ..Retention::default()
        };
        match n % 20 {
            1 => drop(log.forget(&Forget::Task(task)).unwrap()),
            3 => drop(
                log.prune(brief, None, &hushgate_audit::Now::read())
                    .unwrap(),
            ),
            _ => {}
        }
    }
}

fn start_writer(home: &Path, name: &str, actions: u32) -> Child {
    Command::new(env::current_exe().unwrap())
        .args([
            "--ignored",
            "--exact",
            "--nocapture",
            "writers::writing_process",
        ])
        .env("WRITER_HOME", home)
        .env("WRITER_NAME", name)
        .env("WRITER_ACTIONS", actions.to_string())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Lets a writer reach `stage`, and kills it some time in the next 20 ms.
fn kill_writer(home: &Path, round: u64, stage: &str) {
    let mut writer = start_writer(home, &format!("w{round}"), u32::MAX);
    let mut said = BufReader::new(writer.stderr.take().unwrap()).lines();
    assert!(said.any(|line| line.unwrap() == stage), "round {round}");
    let scattered = round.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
    thread::sleep(Duration::from_micros(scattered % 20_000));
    assert_eq!(
        writer.try_wait().unwrap(),
        None,
        "the writer failed by itself"
    );
    writer.kill().unwrap();
    writer.wait().unwrap();
}

fn intents(fixture: &Fixture) -> BTreeSet<String> {
    let filter = Filter {
        event: Some(Event::Intent),
        ..Filter::default()
    };
    fixture
        .records(&filter)
        .into_iter()
        .map(|record| record.task)
        .collect()
}

#[test]
fn killed_a_hundred_times_the_log_verifies_and_has_every_action() {
    let Fixture { log, keys, home } = Fixture::empty();
    drop(log);
    for round in 0..100 {
        kill_writer(
            home.path(),
            round,
            if round % 5 == 0 { "started" } else { "acted" },
        );
        verify(home.path(), &keys).unwrap();
    }
    let done = fs::read_to_string(home.path().join("done")).unwrap();
    let log = Log::open(home.path(), &keys).unwrap();
    let recorded = intents(&Fixture { log, keys, home });
    assert!(done.lines().count() >= 80);
    assert_eq!(done.lines().find(|task| !recorded.contains(*task)), None);
}

#[test]
fn killed_during_its_first_start_the_log_opens_next_time() {
    for round in 0..20 {
        let home = tempfile::tempdir().unwrap();
        kill_writer(home.path(), round, "started");
        let keys = Keys::open(home.path(), KeyStore::File).unwrap();
        let log = Log::open(home.path(), &keys).unwrap();
        log.append(Entry::new("next", Event::Request)).unwrap();
        log.verify().unwrap();
    }
}

#[test]
fn two_processes_that_start_together_keep_one_key_and_one_chain() {
    let home = tempfile::tempdir().unwrap();
    let mut writers = ["a", "b"].map(|name| start_writer(home.path(), name, 100));
    let keys = Keys::open(home.path(), KeyStore::File).unwrap();
    let log = Log::open(home.path(), &keys).unwrap();
    while writers
        .iter_mut()
        .any(|writer| writer.try_wait().unwrap().is_none())
    {
        log.verify().unwrap();
        thread::sleep(Duration::from_millis(20));
    }
    for writer in writers {
        let output = writer.wait_with_output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
    log.verify().unwrap();
    assert_eq!(intents(&Fixture { log, keys, home }).len(), 200);
}

#[test]
fn sixty_four_threads_each_learn_where_their_own_records_went() {
    let fixture = Fixture::empty();
    thread::scope(|scope| {
        for client in 0..64 {
            let log = &fixture.log;
            scope.spawn(move || {
                let task = format!("c{client}");
                let pair = || vec![Entry::new(&task, Event::Request); 2];
                let expected: Vec<u64> = (0..10)
                    .map(|_| log.append_all(pair()).unwrap())
                    .flat_map(|last| [last - 1, last])
                    .collect();
                let timeline = log.timeline(&task).unwrap();
                assert!(timeline.iter().map(|record| record.seq).eq(expected));
            });
        }
    });
    assert_eq!(fixture.log.verify().unwrap().records, 1280);
}

//! Filters, paging, timelines and sums.

use chrono::TimeDelta;
use hushgate_audit::{Answer, Channel, Decision, Entry, Error, Event, Filter, Record};
use hushgate_serve::review::Summary;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};

use crate::Fixture;

const DECISIONS: [Decision; 3] = [Decision::Allow, Decision::Confirm, Decision::Deny];
const EFFECTS: [&str; 3] = ["send", "delete", "pay"];

fn entries() -> impl Strategy<Value = Vec<(&'static str, Decision, Vec<&'static str>, bool)>> {
    let app = select(&["Mail", "Google Chrome", "Google Drive"][..]);
    let entry = (
        app,
        select(&DECISIONS[..]),
        subsequence(&EFFECTS[..], 0..=2),
        any::<bool>(),
    );
    prop::collection::vec(entry, 0..60)
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn pages_and_scans_give_exactly_the_records_that_match(
        entries in entries(),
        app in prop::option::of(select(&["mail", "CHROME", "google"][..])),
        decision in prop::option::of(select(&DECISIONS[..])),
        effect in prop::option::of(select(&EFFECTS[..])),
        by_text in any::<bool>(),
    ) {
        let fixture = Fixture::empty();
        let mut expected = Vec::new();
        let mut batch = Vec::new();
        for (seq, (in_app, decided, effects, greets)) in (1_u64..).zip(entries) {
            if app.is_none_or(|app| in_app.to_lowercase().contains(&app.to_lowercase()))
                && decision.is_none_or(|decision| decision == decided)
                && effect.is_none_or(|effect| effects.contains(&effect))
                && (greets || !by_text)
            {
                expected.push(seq);
            }
            batch.push(Entry {
                app: Some(in_app.into()),
                decision: Some(decided),
                effects: effects.into_iter().map(String::from).collect(),
                ..Entry::new("t", Event::Verdict).with_text("reason", if greets { "GRÜẞE 100%" } else { "100" })
            });
        }
        fixture.log.append_all(batch).unwrap();
        let mut filter = Filter {
            app: app.map(String::from),
            decision,
            effect: effect.map(String::from),
            text: by_text.then(|| "grüße 100%".into()),
            ..Filter::default()
        };
        prop_assert_eq!(&seqs(&fixture.records(&filter)), &expected);

        let mut paged = Vec::new();
        while let page @ [.., last] = &seqs(&fixture.log.page(&filter, 7).unwrap())[..] {
            prop_assert!(page.len() <= 7);
            paged.extend_from_slice(page);
            filter.before = Some(*last);
        }
        paged.reverse();
        prop_assert_eq!(paged, expected);
    }
}

fn seqs(records: &[Record]) -> Vec<u64> {
    records.iter().map(|record| record.seq).collect()
}

#[test]
fn time_rule_and_task_narrow_the_records() {
    let fixture = Fixture::with_tasks(2);
    let all = fixture.records(&Filter::default());
    let (start, after) = (all[0].time, all[9].time + TimeDelta::milliseconds(1));
    let found = |since, until, rule: &str| {
        seqs(&fixture.records(&Filter {
            since: Some(since),
            until: Some(until),
            rule: Some(rule.into()),
            task: Some("t1".into()),
            ..Filter::default()
        }))
    };
    assert_eq!(found(start, after, "confirm-send"), [8]);
    assert_eq!(found(start, start, "confirm-send"), [0; 0]);
    assert_eq!(found(after, after, "confirm-send"), [0; 0]);
    assert_eq!(found(start, after, "' OR 1 --"), [0; 0]);
}

#[test]
fn a_task_is_found_by_its_id_by_a_start_of_it_or_as_last() {
    let fixture = Fixture::with_tasks(11);
    fixture
        .log
        .append(Entry::new("abcdef", Event::Rules))
        .unwrap();
    let find = |name| fixture.log.find_task(name);
    assert_eq!(find("t1").unwrap(), "t1");
    assert_eq!(find("abc").unwrap(), "abcdef");
    assert_eq!(find("last").unwrap(), "t10");
    assert!(matches!(find("t"), Err(Error::Invalid(_))));
    assert!(matches!(find("b"), Err(Error::NoSuchTask(_))));
    assert!(matches!(find(""), Err(Error::NoSuchTask(_))));
}

#[test]
fn an_intent_with_no_outcome_is_unknown() {
    let fixture = Fixture::with_tasks(1);
    fixture.log.append(Entry::new("t0", Event::Intent)).unwrap();
    let timeline = fixture.log.timeline("t0").unwrap();
    let unknown = timeline
        .iter()
        .filter(|record| record.outcome_is_unknown(&timeline));
    assert_eq!(unknown.map(|record| record.seq).collect::<Vec<_>>(), [6]);
}

#[test]
fn a_summary_adds_up_what_was_done_asked_and_sent() {
    let fixture = Fixture::with_tasks(3);
    let reply = Entry {
        model: Some("nova".into()),
        tokens_in: Some(100),
        cost: Some(0.25),
        ..Entry::new("t2", Event::ModelReply)
    };
    let answer = Entry {
        answer: Some(Answer::UserRefused),
        channel: Some(Channel::Voice),
        ..Entry::new("t2", Event::Answer)
    };
    fixture
        .log
        .append_all(vec![reply.clone(), reply, answer])
        .unwrap();

    let summary = Summary::read(&*fixture.log, &Filter::default()).unwrap();
    assert_eq!(
        (summary.tasks, summary.actions, summary.screenshots),
        (3, 3, 3)
    );
    assert_eq!((summary.verdicts.confirm, summary.verdicts.total()), (3, 3));
    assert_eq!(
        (summary.rules["confirm-send"], summary.masked["EMAIL"]),
        (3, 3)
    );
    assert_eq!(
        (
            summary.answers[&Answer::UserRefused],
            summary.channels[&Channel::Voice]
        ),
        (1, 1)
    );
    let nova = summary.models["nova"];
    assert_eq!(
        (nova.calls, nova.tokens_in, nova.cost, summary.cost),
        (3, 200, 0.5, 0.5)
    );
}

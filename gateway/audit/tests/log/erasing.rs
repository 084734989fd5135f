//! Sealing, revealing, forgetting and retention.

use chrono::TimeDelta;
use hushgate_audit::{Entry, Error, Event, Filter, Forget, Retention};

use crate::{Fixture, fault, later, on_disk, task};
use hushgate_audit::Now;

#[test]
fn nothing_but_labels_reaches_the_disk_in_the_clear() {
    let fixture = Fixture::with_tasks(1);
    let entry = Entry {
        action: Some("mail to wombat".into()),
        ..Entry::new("odd", Event::Verdict)
    };
    fixture.log.append(entry).unwrap();

    assert!(on_disk(fixture.folder(), b"confirm-send"));
    for secret in [
        "zanzibar",
        "example.org",
        "quokka",
        "Quince",
        "quince",
        "wombat",
    ] {
        assert!(!on_disk(fixture.folder(), secret.as_bytes()), "{secret}");
    }
    let odd = &fixture.log.timeline("odd").unwrap()[0];
    assert_eq!(odd.action.as_deref(), Some("other"));
    assert_eq!(odd.text("action_name"), Some("mail to wombat"));
    assert_eq!(
        fixture.log.screenshot(2).unwrap().unwrap(),
        b"pixels of a quokka"
    );
}

#[test]
fn sealed_data_opens_only_for_its_key_and_purpose() {
    let (ours, theirs) = (Fixture::empty(), Fixture::empty());
    let sealed = ours.keys.seal("memory", b"milk").unwrap();
    assert_eq!(*ours.keys.unseal("memory", &sealed).unwrap(), b"milk");
    assert_ne!(sealed, ours.keys.seal("memory", b"milk").unwrap());
    assert!(ours.keys.unseal("tasks", &sealed).is_err());
    assert!(theirs.keys.unseal("memory", &sealed).is_err());
    assert!((0..sealed.len()).all(|cut| ours.keys.unseal("memory", &sealed[..cut]).is_err()));
}

#[test]
fn revealing_gives_one_tasks_values_and_is_recorded() {
    let fixture = Fixture::with_tasks(2);
    let values = fixture.log.reveal("t1").unwrap();
    assert_eq!(values.len(), 1);
    assert_eq!(values["[EMAIL_1]"].as_str(), "t1@example.org");
    assert_eq!(fixture.log.timeline("t1").unwrap()[5].event, Event::Reveal);
    assert!(matches!(
        fixture.log.reveal("t9"),
        Err(Error::NoSuchTask(_))
    ));
}

#[test]
fn forgetting_overwrites_the_sealed_bytes_and_the_chain_still_verifies() {
    let fixture = Fixture::with_tasks(3);
    let sql = "SELECT data FROM sealed_values WHERE seq = 6";
    let sealed: Vec<u8> = fixture
        .database()
        .query_row(sql, [], |row| row.get(0))
        .unwrap();

    assert_eq!(fixture.log.forget(&Forget::Task("t1".into())).unwrap(), 4);
    assert_eq!(fixture.log.verify().unwrap().records, 16);
    assert!(fixture.log.timeline("t1").unwrap()[0].is_forgotten());
    assert!(!fixture.log.timeline("t0").unwrap()[0].is_forgotten());
    assert!(fixture.log.reveal("t1").unwrap().is_empty());
    assert_eq!(fixture.log.screenshot(7).unwrap(), None);

    assert_eq!(fixture.log.forget(&Forget::Everything).unwrap(), 8);
    assert_eq!(fixture.log.forget(&Forget::Everything).unwrap(), 0);
    assert_eq!(fixture.log.verify().unwrap().records, 18);
    assert!(!on_disk(fixture.folder(), &sealed));
}

#[test]
fn forgetting_excuses_only_what_it_erased() {
    for (whose, removed) in [(Forget::Task("t0".into()), 6), (Forget::Everything, 12)] {
        let fixture = Fixture::with_tasks(2);
        fixture.log.forget(&whose).unwrap();
        fixture.log.append_all(task("t0")).unwrap();
        let sql = "DELETE FROM sealed_text WHERE seq = ?";
        fixture.database().execute(sql, [removed]).unwrap();
        assert_eq!(
            fault(fixture.log.verify()).seq,
            Some(removed.try_into().unwrap())
        );
    }
}

#[test]
fn retention_takes_screenshots_first_then_records_and_leaves_the_rest_verifiable() {
    let fixture = Fixture::with_tasks(250);
    fixture.log.keep_time(&later(0)).unwrap();
    fixture.log.keep_time(&later(1)).unwrap();
    fixture.log.append_all(task("recent")).unwrap();
    let prune = |days| {
        let pruned = fixture
            .log
            .prune(Retention::default(), None, &later(days))
            .unwrap();
        (pruned.screenshots, pruned.records)
    };

    assert_eq!(prune(6), (0, 0));
    assert_eq!(prune(7), (1250, 0));
    assert_eq!(prune(7), (0, 0));
    assert!(!fixture.log.has_screenshot(2).unwrap() && fixture.log.has_screenshot(1252).unwrap());
    assert!(!fixture.log.timeline("t0").unwrap()[0].is_forgotten());
    assert_eq!(fixture.log.verify().unwrap().records, 1256);

    assert_eq!(prune(365).1, 1250);
    let verified = fixture.log.verify().unwrap();
    assert_eq!((verified.pruned, verified.records), (1250, 8));
    assert_eq!(fixture.records(&Filter::default())[0].task, "recent");

    fixture.log.keep_time(&later(365)).unwrap();
    assert_eq!(prune(999).1, 1258);
    fixture.log.append_all(task("next")).unwrap();
    assert_eq!(fixture.log.verify().unwrap().records, 6);
    fixture
        .database()
        .execute("DELETE FROM records WHERE seq = 1260", [])
        .unwrap();
    assert_eq!(fault(fixture.log.verify()).seq, Some(1260));
}

#[test]
fn records_made_to_look_old_are_not_pruned() {
    let fixture = Fixture::with_tasks(2);
    fixture
        .database()
        .execute("UPDATE records SET time = 0 WHERE seq <= 5", [])
        .unwrap();
    let brief = Retention {
        records_days: 2,
        ..Retention::default()
    };
    let pruned = fixture.log.prune(brief, None, &later(0));
    assert_eq!(fault(pruned).seq, Some(1));
    assert_eq!(fixture.log.timeline("t0").unwrap().len(), 5);
}

#[test]
fn a_wrong_clock_erases_nothing_and_is_recorded() {
    let ahead = |now: Now| Now {
        wall: now.wall + TimeDelta::days(400),
        ..now
    };
    let restarted = |now: Now| Now {
        boot: "another".into(),
        uptime: Default::default(),
        ..now
    };
    for (has_seen_the_clock, restarts, jumps) in
        [(true, false, 2), (true, true, 2), (false, false, 1)]
    {
        let fixture = Fixture::with_tasks(2);
        has_seen_the_clock.then(|| fixture.log.keep_time(&later(0)).unwrap());
        let wrong = ahead(if restarts {
            restarted(later(0))
        } else {
            later(0)
        });
        for now in [wrong, later(0)] {
            let pruned = fixture.log.prune(Retention::default(), None, &now).unwrap();
            assert_eq!((pruned.screenshots, pruned.records), (0, 0));
        }
        assert_eq!(
            fixture
                .records(&Filter {
                    event: Some(Event::Clock),
                    ..Filter::default()
                })
                .len(),
            jumps
        );
    }
}

//! Every kind of change to the files is found, and named at the right record.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use hushgate_audit::{Entry, Error, Event, KeyStore, Keys, Log, verify};
use ring::digest::{SHA256, digest};

use crate::{Fixture, fault, task};

#[test]
fn a_change_in_the_database_is_found_at_its_record() {
    let swap =
        "UPDATE records SET seq = -1 WHERE seq = 3; UPDATE records SET seq = 3 WHERE seq = 4;
                UPDATE records SET seq = 4 WHERE seq = -1";
    let copy = |to: i32| {
        format!(
            "INSERT INTO records SELECT {to}, time, task, facet, hash, body FROM records WHERE seq = 4"
        )
    };
    let insert = format!(
        "UPDATE records SET seq = -seq - 1 WHERE seq > 4; UPDATE records SET seq = -seq WHERE seq < 0; {}",
        copy(5)
    );
    for (sql, seq) in [
        (
            "UPDATE records SET body = replace(body, 'confirm\"', 'allow\"') WHERE seq = 8",
            Some(8),
        ),
        (
            "UPDATE records SET body = CAST(x'ff' AS TEXT) WHERE seq = 2",
            Some(2),
        ),
        ("UPDATE records SET hash = 'x' WHERE seq = 5", Some(5)),
        ("UPDATE records SET time = time - 1 WHERE seq = 5", Some(5)),
        ("UPDATE records SET task = 't1' WHERE seq = 5", Some(5)),
        ("UPDATE records SET facet = 1 WHERE seq = 3", Some(3)),
        (
            "UPDATE facets SET body = replace(body, '\"send\"', '')",
            Some(3),
        ),
        ("DELETE FROM records WHERE seq = 1", Some(1)),
        ("DELETE FROM records WHERE seq = 7", Some(7)),
        ("DELETE FROM records WHERE seq > 8", Some(9)),
        ("DELETE FROM records", Some(1)),
        (swap, Some(3)),
        (&insert, Some(5)),
        (&copy(0), Some(1)),
        (&copy(-3), Some(1)),
        (&copy(11), Some(11)),
        ("DELETE FROM sealed_text WHERE seq = 6", Some(6)),
        ("DELETE FROM sealed_values WHERE seq = 6", Some(6)),
        ("DELETE FROM sealed_screenshot WHERE seq = 7", Some(7)),
        (
            "UPDATE sealed_text SET data = (SELECT data FROM sealed_text WHERE seq = 1)",
            Some(3),
        ),
        ("UPDATE sealed_screenshot SET data = x'00'", Some(2)),
        (
            "INSERT INTO sealed_text SELECT 4, data FROM sealed_text WHERE seq = 1",
            Some(4),
        ),
        ("UPDATE checkpoints SET signature = '00'", Some(1)),
        ("DELETE FROM checkpoints", None),
        ("DROP INDEX records_by_task", None),
        (
            "CREATE TRIGGER hide AFTER INSERT ON sealed_text BEGIN DELETE FROM sealed_text; END",
            None,
        ),
    ] {
        let fixture = Fixture::with_tasks(2);
        assert_eq!(fixture.log.verify().unwrap().records, 10);
        fixture.database().execute_batch(sql).unwrap();
        let fault = fault(fixture.log.verify());
        assert_eq!(fault.seq, seq, "{sql}: {fault}");
    }
}

#[test]
fn a_chain_rewritten_without_the_key_fails_at_the_next_checkpoint() {
    let fixture = Fixture::with_tasks(420);
    let mut db = fixture.database();
    let rewrite = db.transaction().unwrap();
    let mut change = ("\"done\"".to_owned(), "\"failed\"".to_owned());
    for seq in 1500..=2100 {
        let (body, old): (String, String) = rewrite
            .query_row(
                "SELECT body, hash FROM records WHERE seq = ?",
                [seq],
                |row| row.try_into(),
            )
            .unwrap();
        let body = body.replace(&change.0, &change.1);
        let new = hex::encode(digest(&SHA256, body.as_bytes()));
        let sql = "UPDATE records SET body = ?, hash = ? WHERE seq = ?";
        rewrite.execute(sql, (&body, &new, seq)).unwrap();
        change = (old, new);
    }
    rewrite.commit().unwrap();
    let fault = fault(fixture.log.verify());
    assert_eq!(fault.seq, Some(1001));
    assert!(
        fault.problem.contains("checkpoint at record 2000"),
        "{fault}"
    );
}

#[test]
fn an_index_that_leaves_records_out_is_found() {
    let fixture = Fixture::with_tasks(2);
    let hide = "DROP INDEX records_by_task;
        CREATE INDEX records_by_task ON records (lower(hash));
        PRAGMA writable_schema = ON;
        UPDATE sqlite_schema SET sql = replace(sql, 'lower(hash)', 'task')";
    fixture.database().execute_batch(hide).unwrap();
    assert!(
        fault(fixture.log.verify())
            .problem
            .contains("records_by_task")
    );
}

#[test]
fn a_tail_cut_at_a_checkpoint_is_found_and_cannot_be_written_over() {
    let fixture = Fixture::with_tasks(201);
    let cut = "DELETE FROM records WHERE seq > 1000; DELETE FROM checkpoints WHERE seq > 1000";
    fixture.database().execute_batch(cut).unwrap();

    let refused = fixture.log.append(Entry::new("t", Event::Request));
    assert!(matches!(refused, Err(Error::Closed(_))), "{refused:?}");
    assert_eq!(fault(fixture.log.verify()).seq, Some(1001));
}

#[test]
fn a_missing_replaced_or_older_file_is_found() {
    let Fixture { log, keys, home } = Fixture::with_tasks(1);
    let (db, head) = (home.path().join("audit.db"), home.path().join("audit.head"));
    drop(log);
    let older = fs::read(&db).unwrap();
    let log = Log::open(home.path(), &keys).unwrap();
    log.append_all(task("later")).unwrap();
    drop(log);
    let elsewhere = tempfile::tempdir().unwrap();
    let other = Log::open(elsewhere.path(), &keys).unwrap();
    other.append_all([task("a"), task("b")].concat()).unwrap();
    drop(other);
    let other = fs::read(elsewhere.path().join("audit.db")).unwrap();
    let half = fs::read(&db).unwrap()[..8192].to_vec();

    for (path, content, expected) in [
        (&db, None, "audit.db is missing"),
        (&db, Some(Vec::new()), "replaced"),
        (&db, Some(vec![b'x'; 4096]), "damaged"),
        (&db, Some(half), "damaged"),
        (&db, Some(other), "replaced by another log"),
        (&db, Some(older), "record 6 is missing"),
        (&head, None, "audit.head is missing"),
        (&head, Some(b"{}".to_vec()), "audit.head is damaged"),
    ] {
        let original = fs::read(path).unwrap();
        match content {
            Some(content) => fs::write(path, content).unwrap(),
            None => fs::remove_file(path).unwrap(),
        }
        let written = Log::open(home.path(), &keys).and_then(|log| log.append_all(task("next")));
        assert!(
            matches!(written, Err(Error::Closed(_))),
            "{expected}: {written:?}"
        );
        let fault = fault(verify(home.path(), &keys)).to_string();
        assert!(fault.contains(expected), "{expected}: {fault}");
        fs::write(path, original).unwrap();
        assert_eq!(verify(home.path(), &keys).unwrap().records, 10);
    }
}

#[test]
fn a_database_removed_while_in_use_takes_no_more_records() {
    let fixture = Fixture::with_tasks(1);
    fs::remove_file(fixture.folder().join("audit.db")).unwrap();
    assert!(matches!(
        fixture.log.append_all(task("t")),
        Err(Error::Closed(_))
    ));
}

#[test]
fn a_checkpoint_kept_elsewhere_shows_that_the_whole_folder_was_put_back() {
    let Fixture { log, keys, home } = Fixture::with_tasks(1);
    drop(log);
    let files = ["audit.db", "audit.head"].map(|name| home.path().join(name));
    let earlier = files.each_ref().map(|path| fs::read(path).unwrap());
    let log = Log::open(home.path(), &keys).unwrap();
    log.append_all(task("regretted")).unwrap();
    let kept = log.verify().unwrap().checkpoint;
    log.verify_holds(&kept).unwrap();
    drop(log);

    for (path, content) in files.iter().zip(earlier) {
        fs::write(path, content).unwrap();
    }
    let log = Log::open(home.path(), &keys).unwrap();
    assert_eq!(fault(log.verify_holds(&kept)).seq, Some(6));
    log.append_all(task("instead")).unwrap();
    assert_eq!(fault(log.verify_holds(&kept)).seq, Some(10));
}

#[test]
fn a_restart_keeps_the_damaged_log_and_says_so() {
    let Fixture { log, home, .. } = Fixture::with_tasks(1);
    drop(log);
    fs::remove_file(home.path().join("key")).unwrap();
    assert!(matches!(
        Keys::open(home.path(), KeyStore::File),
        Err(Error::KeyLost(_))
    ));

    let aside = Log::restart(home.path(), KeyStore::File, "the key was lost").unwrap();
    assert!(aside.join("audit.db").exists());
    let keys = Keys::open(home.path(), KeyStore::File).unwrap();
    let log = Log::open(home.path(), &keys).unwrap();
    assert_eq!(log.verify().unwrap().records, 1);
    let first = &log.timeline(Log::OWN_TASK).unwrap()[0];
    assert_eq!(
        (first.event, first.text("reason")),
        (Event::Restart, Some("the key was lost"))
    );
}

#[test]
fn a_log_from_a_later_version_is_left_alone() {
    let fixture = Fixture::with_tasks(1);
    fixture
        .database()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    assert!(matches!(
        Log::open(fixture.folder(), &fixture.keys),
        Err(Error::TooNew(99))
    ));
}

#[test]
fn files_are_owner_only_and_a_key_that_is_not_is_refused() {
    let fixture = Fixture::with_tasks(1);
    for file in fs::read_dir(fixture.folder()).unwrap().map(Result::unwrap) {
        assert_eq!(
            file.metadata().unwrap().permissions().mode() & 0o777,
            0o600,
            "{file:?}"
        );
    }
    fs::set_permissions(
        fixture.folder().join("key"),
        fs::Permissions::from_mode(0o644),
    )
    .unwrap();
    let refused = Keys::open(fixture.folder(), KeyStore::File).err().unwrap();
    assert!(refused.to_string().contains("chmod 600"), "{refused}");
}

//! A history that is sent again at each turn is stored once.

use hushgate_audit::{Entry, Event, Filter, Forget};

use crate::{Fixture, fault};

/// What is sent at this turn: 2 kB for each turn so far.
fn history(turn: usize) -> String {
    (0..=turn * 40)
        .map(|line| {
            format!(
                "Line {line} of the talk is about item {}.\n",
                line * 7919 % 10_007
            )
        })
        .collect()
}

fn with_turns(turns: usize) -> Fixture {
    let fixture = Fixture::empty();
    let call =
        |turn| Entry::new(&format!("t{turn}"), Event::ModelCall).with_text("sent", history(turn));
    fixture
        .log
        .append_all((0..turns).map(call).collect())
        .unwrap();
    fixture
}

fn stored(fixture: &Fixture) -> usize {
    let sql = "SELECT (SELECT total(length(data)) FROM pieces) + (SELECT total(length(data)) FROM sealed_text) + (SELECT total(length(runs)) FROM pieced)";
    fixture
        .database()
        .query_row(sql, [], |row| row.get::<_, f64>(0))
        .unwrap() as usize
}

#[test]
fn two_hundred_turns_take_little_more_than_the_last_and_each_reads_whole() {
    let fixture = with_turns(200);
    assert!(
        stored(&fixture) < 3 * history(199).len(),
        "{}",
        stored(&fixture)
    );
    for (turn, record) in fixture.records(&Filter::default()).iter().enumerate() {
        assert_eq!(record.text("sent"), Some(history(turn).as_str()));
    }
    fixture.log.verify().unwrap();
}

#[test]
fn forgetting_takes_a_tasks_own_pieces_and_leaves_those_that_others_share() {
    let fixture = with_turns(20);
    let before = stored(&fixture);
    for task in ["t3", "t19"] {
        fixture.log.forget(&Forget::Task(task.into())).unwrap();
    }
    assert!(stored(&fixture) < before - 1000);
    assert_eq!(
        fixture.log.timeline("t18").unwrap()[0].text("sent"),
        Some(history(18).as_str())
    );
    fixture.log.forget(&Forget::Everything).unwrap();
    assert_eq!(
        fixture
            .database()
            .query_row("SELECT count(*) FROM pieces", [], |row| row
                .get::<_, i64>(0))
            .unwrap(),
        0
    );
    fixture.log.verify().unwrap();
}

#[test]
fn a_changed_removed_or_reordered_piece_is_found() {
    for edit in [
        "DELETE FROM pieces WHERE id = 2",
        "UPDATE pieces SET data = (SELECT data FROM pieces WHERE id = 1) WHERE id = 2",
        "UPDATE pieced SET runs = '[[2,3],[1,1]]'",
        "DELETE FROM pieced",
    ] {
        let fixture = with_turns(6);
        fixture.database().execute(edit, []).unwrap();
        assert_eq!(fault(fixture.log.verify()).seq, Some(4), "{edit}");
    }
}

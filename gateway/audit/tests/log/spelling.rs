//! Finding tasks by a real value.

use hushgate_audit::{Entry, Event, Filter, Forget};

use crate::{Fixture, on_disk};

#[test]
fn a_value_is_found_in_any_spelling_until_it_is_forgotten() {
    let cases = [
        (
            "PERSON",
            "Jürgen Müller",
            &["MULLER, Jurgen", "Mr Juergen Mueller", "müller"][..],
            "Jürgen Meier",
        ),
        (
            "EMAIL",
            "ana.ruiz@northwind.example",
            &[
                "Ana.Ruiz@Northwind.example",
                "ana dot ruiz at northwind dot example",
            ],
            "ruiz@northwind.example",
        ),
        (
            "PHONE",
            "+44 20 7946 0958",
            &["020 7946 0958", "(020) 7946-0958"],
            "020 7946 0959",
        ),
        (
            "CARD",
            "4111 1111 1111 1111",
            &["4111-1111-1111-1111"],
            "1111",
        ),
        (
            "ADDRESS",
            "12 Harbour Street, Leeds",
            &["12 harbour st"],
            "13 Harbour Street",
        ),
        (
            "DOB",
            "14 March 1985",
            &["1985-03-14", "3/14/1985"],
            "1985-03-15",
        ),
    ];
    let fixture = Fixture::empty();
    for (kind, value, ..) in cases {
        let tagged = vec![(kind.to_owned(), value.to_owned().into())];
        fixture
            .log
            .append(Entry {
                tagged,
                ..Entry::new(kind, Event::Request)
            })
            .unwrap();
    }
    let found = |value| Vec::from_iter(fixture.log.tasks_with(value).unwrap());
    for (kind, value, spellings, other) in cases {
        spellings
            .iter()
            .chain([&value])
            .for_each(|it| assert_eq!(found(it), [kind], "{it}"));
        assert_eq!(found(other), [""; 0], "{other}");
        fixture.log.forget(&Forget::Task(kind.into())).unwrap();
        assert_eq!(found(value), [""; 0]);
    }
    assert_eq!(
        fixture
            .records(&Filter {
                event: Some(Event::Search),
                ..Filter::default()
            })
            .len(),
        29
    );
    assert!(!on_disk(fixture.folder(), b"northwind"));
    fixture.log.verify().unwrap();
}

//! Recurrence and time zones, as other clients write them.

use calcard::icalendar::ICalendar;

use crate::calendar::ical::Resource;
use crate::calendar::recurrence;
use crate::clock::Zone;

const BERLIN: Zone = Zone(chrono_tz::Europe::Berlin);

/// The occurrences in 2027 on Berlin's clock. Spaces part properties, `|` parts VEVENTs, and
/// `~` is a space.
fn occurrences(events: &str) -> Vec<String> {
    let event = |properties: &str| {
        let lines: Vec<_> = properties
            .split_whitespace()
            .map(|it| it.replace('~', " "))
            .collect();
        format!("BEGIN:VEVENT\nUID:a\n{}\nEND:VEVENT\n", lines.join("\n"))
    };
    let events: String = events.split('|').map(event).collect();
    let resource = Resource {
        calendar: ICalendar::parse(format!("BEGIN:VCALENDAR\n{events}END:VCALENDAR\n")).unwrap(),
        url: String::new(),
        version: String::new(),
        local: BERLIN,
        own_address: None,
    };
    let midnight = |day: &str| BERLIN.midnight(day.parse().unwrap());
    let year = midnight("2027-01-01")..midnight("2028-01-01");
    let mut events = resource.events(year.end).unwrap();
    events.retain(|event| event.span.overlaps(&year, BERLIN));
    events.sort_by_key(|event| BERLIN.start_of(event.span.start));
    let words = events
        .iter()
        .map(|event| event.span.in_words(BERLIN).replace(" 2027", ""));
    words.collect()
}

#[test]
fn a_series_keeps_the_hour_of_its_own_zone() {
    // New York changes its clocks on 14 March, and Berlin on 28 March.
    let expected = [
        "Mon 8 Mar at 15:00 to 15:30",
        "Mon 22 Mar at 14:00 to 14:30",
        "Mon 5 Apr at 15:00 to 15:30",
    ];
    for zone in ["America/New_York", "Eastern~Standard~Time"] {
        let event = format!(
            "DTSTART;TZID={zone}:20270308T090000 DURATION:PT30M RRULE:FREQ=WEEKLY;INTERVAL=2;COUNT=3"
        );
        assert_eq!(occurrences(&event), expected, "{zone}");
    }
}

#[test]
fn times_near_a_change_of_the_clocks_are_kept() {
    assert_eq!(
        occurrences(
            "DTSTART;TZID=Europe/Berlin:20270327T023000 DURATION:PT10M RRULE:FREQ=DAILY;COUNT=3"
        ),
        [
            "Sat 27 Mar at 02:30 to 02:40",
            "Sun 28 Mar at 03:30 to 03:40",
            "Mon 29 Mar at 02:30 to 02:40"
        ]
    );
    assert_eq!(
        occurrences("DTSTART;TZID=Europe/Berlin:20271031T023000 DURATION:PT10M"),
        ["Sun 31 Oct at 02:30 to 02:40"]
    );
}

#[test]
fn until_is_inclusive_in_each_of_its_forms() {
    for until in ["20270601T230000Z", "20270602", "20270602T080000"] {
        let event =
            format!("DTSTART;TZID=Asia/Tokyo:20270601T080000 RRULE:FREQ=DAILY;UNTIL={until}");
        assert_eq!(
            occurrences(&event),
            ["Tue 1 Jun at 01:00 to 01:00", "Wed 2 Jun at 01:00 to 01:00"],
            "{until}"
        );
    }
}

#[test]
fn exceptions_replace_their_occurrences() {
    assert_eq!(
        occurrences(
            "DTSTART;TZID=Europe/Berlin:20270503T100000 DURATION:PT1H SEQUENCE:0
             RRULE:FREQ=DAILY;COUNT=7 EXDATE:20270504T080000Z EXDATE;VALUE=DATE:20270505
             RDATE;TZID=Europe/Berlin:20270501T120000
             | RECURRENCE-ID:20270503T080000Z DTSTART:20270502T150000Z DURATION:PT2H SEQUENCE:4
             | RECURRENCE-ID;TZID=Europe/Berlin:20270506T100000 STATUS:CANCELLED
             | RECURRENCE-ID;RANGE=THISANDFUTURE:20270508T080000Z DTSTART:20270508T090000Z DURATION:PT5M"
        ),
        [
            "Sat 1 May at 12:00 to 13:00",
            "Sun 2 May at 17:00 to 19:00",
            "Fri 7 May at 10:00 to 11:00",
            "Sat 8 May at 11:00 to 11:05",
            "Sun 9 May at 11:00 to 11:05",
        ]
    );
}

#[test]
fn all_day_events_and_old_series_fall_on_the_right_days() {
    for (event, expected) in [
        (
            "DTSTART;VALUE=DATE:19540707 RRULE:FREQ=YEARLY",
            &["Wed 7 Jul, all day"][..],
        ),
        (
            "DTSTART;VALUE=DATE:20270327 DTEND;VALUE=DATE:20270330",
            &["Sat 27 Mar to Mon 29 Mar"],
        ),
        ("DTSTART;VALUE=DATE:20261231 DTEND;VALUE=DATE:20270101", &[]),
        (
            "DTSTART;VALUE=DATE:20100101 RRULE:FREQ=DAILY;UNTIL=20270101",
            &["Fri 1 Jan, all day"],
        ),
        (
            "DTSTART;VALUE=DATE:20270131 RRULE:FREQ=MONTHLY;COUNT=2",
            &["Sun 31 Jan, all day", "Wed 31 Mar, all day"],
        ),
        (
            "DTSTART;VALUE=DATE:20270129 RRULE:FREQ=MONTHLY;BYDAY=-1FR;COUNT=2",
            &["Fri 29 Jan, all day", "Fri 26 Feb, all day"],
        ),
    ] {
        assert_eq!(occurrences(event), expected, "{event}");
    }
}

#[test]
fn a_models_rule_is_checked_and_put_in_the_servers_form() {
    let checked = |rule, start| recurrence::checked(rule, BERLIN.parse(start).unwrap(), BERLIN);
    let rule = "rrule:freq=weekly;until=20270630;byday=mo";
    assert_eq!(
        checked(rule, "2027-03-08T09:00").unwrap(),
        "FREQ=WEEKLY;BYDAY=MO;UNTIL=20270630T215959Z"
    );
    assert_eq!(
        checked(rule, "2027-03-08").unwrap(),
        "FREQ=WEEKLY;BYDAY=MO;UNTIL=20270630"
    );
    assert!(checked("FREQ=DAILY;INTERVAL=1;WKST=MO;COUNT=3", "2027-03-08").is_ok());
    for rule in [
        "weekly",
        "FREQ=FORTNIGHTLY",
        "FREQ=SECONDLY",
        "FREQ=DAILY;INTERVAL=0",
        "FREQ=WEEKLY;DAYS=MO",
        "FREQ=DAILY;UNTIL=20200101",
        "FREQ=DAILY;COUNT=2;UNTIL=20280101",
        "FREQ=DAILY\nATTENDEE:mailto:x@else.example",
    ] {
        assert!(checked(rule, "2027-03-08T09:00").is_err(), "{rule}");
    }
}

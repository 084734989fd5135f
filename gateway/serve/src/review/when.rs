//! Times as people give them to a filter.

use chrono::{
    DateTime, Datelike, Days, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, TimeZone, Utc,
};

use hushgate_audit::{Error, Result};

/// The stretch of time that a phrase names. A day runs from one local midnight to the next, and a
/// moment starts and ends at once, so `--since` takes `start` and `--until` takes `end`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Period {
    /// Its first moment.
    pub start: DateTime<Utc>,
    /// The first moment after it.
    pub end: DateTime<Utc>,
}

impl Period {
    /// Reads `now`, `today`, `yesterday`, a weekday, an age such as `90m`, `7d` or `2 weeks ago`, a
    /// date, or a date and time. Those without an offset are in the time zone of `now`.
    pub fn parse<Zone: TimeZone>(text: &str, now: &DateTime<Zone>) -> Result<Self> {
        let phrase = text.trim().to_lowercase();
        let today = now.date_naive();
        let day = match phrase.as_str() {
            "today" => Some(today),
            "yesterday" => today.pred_opt(),
            other => match other.parse() {
                Ok(weekday) => {
                    today.checked_sub_days(Days::new(today.weekday().days_since(weekday).into()))
                }
                Err(_) => other.parse().ok(),
            },
        };
        let period = match day {
            Some(day) => Self::day(day, &now.timezone()),
            None => moment(&phrase, now).map(|start| Self { start, end: start }),
        };
        period.ok_or_else(|| {
            Error::Invalid(format!(
                "{text:?} is not a time; try today, yesterday, monday, 90m, 7d, 2026-03-14 \
                 or \"2026-03-14 09:30\""
            ))
        })
    }

    /// One calendar day in `zone`.
    pub fn day(day: NaiveDate, zone: &impl TimeZone) -> Option<Self> {
        let midnight = |day: NaiveDate| local(day.and_time(NaiveTime::MIN), zone);
        Some(Self {
            start: midnight(day)?,
            end: midnight(day.succ_opt()?)?,
        })
    }
}

fn moment<Zone: TimeZone>(phrase: &str, now: &DateTime<Zone>) -> Option<DateTime<Utc>> {
    if phrase == "now" {
        return Some(now.to_utc());
    }
    if let Ok(time) = DateTime::parse_from_rfc3339(phrase) {
        return Some(time.to_utc());
    }
    let spaced = phrase.replacen('t', " ", 1);
    for format in ["%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M"] {
        if let Ok(time) = NaiveDateTime::parse_from_str(&spaced, format) {
            return local(time, &now.timezone());
        }
    }
    let age = phrase.trim_end_matches("ago");
    let (count, unit) = age.split_at(age.find(|c: char| !c.is_ascii_digit())?);
    let seconds = match unit.trim() {
        "s" | "second" | "seconds" => 1,
        "m" | "min" | "minute" | "minutes" => 60,
        "h" | "hour" | "hours" => 3600,
        "d" | "day" | "days" => 86_400,
        "w" | "week" | "weeks" => 7 * 86_400,
        "y" | "year" | "years" => 365 * 86_400,
        _ => return None,
    };
    let age = TimeDelta::try_seconds(count.parse::<i64>().ok()?.checked_mul(seconds)?)?;
    now.to_utc().checked_sub_signed(age)
}

/// A time that the change to summer time skips is read as an hour later.
fn local(time: NaiveDateTime, zone: &impl TimeZone) -> Option<DateTime<Utc>> {
    let read = |time| zone.from_local_datetime(&time).earliest();
    let found = read(time).or_else(|| read(time.checked_add_signed(TimeDelta::hours(1))?))?;
    Some(found.to_utc())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<String> {
        // A Wednesday, when it is still Tuesday in UTC.
        let now = DateTime::parse_from_rfc3339("2026-03-11T01:30:00+09:00").unwrap();
        let Period { start, end } = Period::parse(text, &now)?;
        let format = "%m-%d %H:%M";
        Ok(format!(
            "{} to {}",
            start.format(format),
            end.format(format)
        ))
    }

    #[test]
    fn days_are_local_and_ages_count_back_from_now() {
        for (text, expected) in [
            ("today", "03-10 15:00 to 03-11 15:00"),
            (" Yesterday ", "03-09 15:00 to 03-10 15:00"),
            ("monday", "03-08 15:00 to 03-09 15:00"),
            ("thu", "03-04 15:00 to 03-05 15:00"),
            ("2026-03-01", "02-28 15:00 to 03-01 15:00"),
            ("7d", "03-03 16:30 to 03-03 16:30"),
            ("90m", "03-10 15:00 to 03-10 15:00"),
            ("2 weeks ago", "02-24 16:30 to 02-24 16:30"),
            ("2026-03-01 09:30", "03-01 00:30 to 03-01 00:30"),
            ("2026-03-01T09:30:00", "03-01 00:30 to 03-01 00:30"),
            ("2026-03-01T09:30:00Z", "03-01 09:30 to 03-01 09:30"),
        ] {
            assert_eq!(parse(text).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused_with_examples() {
        for text in [
            "",
            "7",
            "d",
            "-3d",
            "soon",
            "2026-02-30",
            "99999999999999999w",
            "３d",
        ] {
            let message = parse(text).unwrap_err().to_string();
            assert!(message.contains("try today"), "{text}: {message}");
        }
    }
}

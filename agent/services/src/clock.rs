//! Times as a model writes them and as a person reads them.

use chrono::{
    DateTime, Datelike, Days, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeDelta, TimeZone,
    Timelike, Utc,
};
use chrono_tz::Tz;
use hushgate_gateway::masking::Masked;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::{Result, invalid};

pub(crate) type Instant = DateTime<Utc>;

/// A time zone with a name, so that a repeating event follows its summer time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Zone(pub(crate) Tz);

/// A whole day, or an instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Moment {
    Day(NaiveDate),
    At(Instant),
}

impl Zone {
    pub(crate) fn of_system() -> Self {
        let named = |name: String| Self::try_from(name).ok();
        let chosen = std::env::var("TZ").ok().and_then(named);
        chosen
            .or_else(|| named(iana_time_zone::get_timezone().ok()?))
            .unwrap_or(Self(Tz::UTC))
    }

    pub(crate) fn name(self) -> &'static str {
        self.0.name()
    }

    pub(crate) fn today(self) -> NaiveDate {
        self.wall(Utc::now()).date()
    }

    /// What a clock on the wall shows at an instant.
    pub(crate) fn wall(self, instant: Instant) -> NaiveDateTime {
        instant.with_timezone(&self.0).naive_local()
    }

    pub(crate) fn instant(self, wall: NaiveDateTime) -> Instant {
        instant_in(&self.0, wall)
    }

    pub(crate) fn midnight(self, day: NaiveDate) -> Instant {
        self.instant(day.and_time(NaiveTime::MIN))
    }

    pub(crate) fn start_of(self, moment: Moment) -> Instant {
        match moment {
            Moment::Day(day) => self.midnight(day),
            Moment::At(instant) => instant,
        }
    }

    /// Reads `2026-03-09`, `2026-03-09T14:00` on this zone's clock, or a time with an offset.
    pub(crate) fn parse(self, text: &str) -> Result<Moment> {
        let spelt = relative(text.trim(), self.wall(Utc::now()))
            .unwrap_or_else(|| text.trim().replacen(' ', "T", 1));
        let with_offset = ["%Y-%m-%dT%H:%M:%S%.f%#z", "%Y-%m-%dT%H:%M%#z"]
            .iter()
            .find_map(|format| DateTime::parse_from_str(&spelt, format).ok());
        let wall = ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M"]
            .iter()
            .find_map(|format| NaiveDateTime::parse_from_str(&spelt, format).ok());
        let in_range = |year: i32| (1900..=2200).contains(&year);
        match (with_offset, wall, spelt.parse::<NaiveDate>()) {
            (Some(time), ..) if in_range(time.year()) => Ok(Moment::At(time.to_utc())),
            (_, Some(wall), _) if in_range(wall.year()) => {
                let instant = self.instant(wall);
                if self.wall(instant) != wall {
                    return Err(invalid(format!(
                        "the clocks skip {text} in {}",
                        self.name()
                    )));
                }
                Ok(Moment::At(instant))
            }
            (.., Ok(day)) if in_range(day.year()) => Ok(Moment::Day(day)),
            _ => Err(invalid(format!(
                "`{text}` is not a date like 2026-03-09 or a time like 2026-03-09T14:00"
            ))),
        }
    }

    pub(crate) fn parse_day(self, text: &str) -> Result<NaiveDate> {
        Ok(self.wall(self.start_of(self.parse(text)?)).date())
    }

    pub(crate) fn in_words(self, instant: Instant) -> String {
        let wall = self.wall(instant);
        format!("{} at {}", day_in_words(wall.date()), wall.format("%H:%M"))
    }

    /// Made of constants and numbers, so it needs no masking.
    pub(crate) fn now_in_words(self) -> Masked {
        const DAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
        const MONTHS: [&str; 12] = [
            "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
        ];
        let now = self.wall(Utc::now());
        let mut words = Masked::constant("It is now ");
        words.push_constant(DAYS[now.weekday().num_days_from_monday() as usize]);
        let month = MONTHS[now.month0() as usize];
        let [hour, minute] =
            [now.hour(), now.minute()].map(|number| if number < 10 { "0" } else { "" });
        let parts = [
            ([" ", "", ""], now.day()),
            ([" ", month, " "], now.year().unsigned_abs()),
            ([" at ", hour, ""], now.hour()),
            ([":", minute, ""], now.minute()),
        ];
        for (before, number) in parts {
            before
                .into_iter()
                .for_each(|part| words.push_constant(part));
            words.push(&Masked::number(number.into()));
        }
        [", time zone ", self.name(), ".\n"]
            .into_iter()
            .for_each(|part| words.push_constant(part));
        words
    }
}

/// `tomorrow`, `friday@14:00` or `@14:00` as the next such date or time.
fn relative(text: &str, now: NaiveDateTime) -> Option<String> {
    let (day, time) = text
        .split_once('@')
        .map_or((text, None), |(day, time)| (day, Some(time)));
    let time = time
        .map(|time| NaiveTime::parse_from_str(time, "%H:%M"))
        .transpose()
        .ok()?;
    let has_passed = time.is_some_and(|time| time < now.time());
    let ahead = match day {
        "" if time.is_some() => u32::from(has_passed),
        "today" => 0,
        "tomorrow" => 1,
        day => match day
            .parse::<chrono::Weekday>()
            .ok()?
            .days_since(now.weekday())
        {
            0 if has_passed => 7,
            ahead => ahead,
        },
    };
    let date = now.date() + Days::new(ahead.into());
    Some(time.map_or(date.to_string(), |time| format!("{date}T{time}")))
}

impl TryFrom<String> for Zone {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        let unknown = |_| invalid(format!("`{name}` is not a time zone like Australia/Sydney"));
        name.trim().parse().map(Self).map_err(unknown)
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> Self {
        zone.name().to_owned()
    }
}

/// As RFC 5545 has it: a time that occurs twice is the first, and one that the clocks skip takes
/// the offset from before the gap.
pub(crate) fn instant_in(zone: &impl TimeZone, wall: NaiveDateTime) -> Instant {
    match zone.from_local_datetime(&wall).earliest() {
        Some(time) => time.to_utc(),
        None => {
            let before = zone.offset_from_utc_datetime(&(wall - Days::new(1)));
            (wall - before.fix()).and_utc()
        }
    }
}

/// With the month as a word, which reads the same in every country.
pub(crate) fn day_in_words(day: NaiveDate) -> String {
    day.format("%a %-d %b %Y").to_string()
}

pub(crate) fn duration_in_words(duration: TimeDelta) -> String {
    let seconds = duration.num_seconds().max(1);
    let units = [
        (seconds / 3600, "hour"),
        (seconds / 60 % 60, "minute"),
        (seconds % 60, "second"),
    ];
    let spoken = units.iter().filter(|(count, _)| *count > 0);
    let spoken: Vec<_> = spoken
        .map(|(count, unit)| format!("{count} {unit}{}", if *count == 1 { "" } else { "s" }))
        .collect();
    spoken.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_or_a_time_by_itself_is_the_next_one() {
        let friday = "2027-12-31T15:00:00".parse().unwrap();
        for (said, meant) in [
            ("tomorrow", "2028-01-01"),
            ("@09:30", "2028-01-01T09:30:00"),
            ("@16:00", "2027-12-31T16:00:00"),
            ("friday@09:00", "2028-01-07T09:00:00"),
            ("monday", "2028-01-03"),
        ] {
            assert_eq!(relative(said, friday).unwrap(), meant);
        }
    }

    const BERLIN: Zone = Zone(Tz::Europe__Berlin);

    #[test]
    fn times_are_read_on_the_zones_clock() {
        for (text, utc) in [
            ("2027-01-15T14:00", "2027-01-15T13:00:00Z"),
            ("2027-07-15 14:00:00", "2027-07-15T12:00:00Z"),
            ("2027-07-15T14:00:00Z", "2027-07-15T14:00:00Z"),
            ("2027-07-15T14:00-04:00", "2027-07-15T18:00:00Z"),
            ("2027-10-31T02:30", "2027-10-31T00:30:00Z"),
        ] {
            assert_eq!(
                BERLIN.parse(text).unwrap(),
                Moment::At(utc.parse().unwrap())
            );
        }
    }

    #[test]
    fn a_time_that_is_unclear_or_does_not_exist_is_refused() {
        for text in [
            "01/02/2027",
            "next week",
            "27-01-02",
            "2027-02-30",
            "2027-03-28T02:30",
        ] {
            let error = BERLIN.parse(text).unwrap_err().to_string();
            assert!(error.contains(text), "{error}");
        }
    }
}

//! How much time has really passed. The wall clock can say anything, so retention goes by the time
//! since the machine started, which counts sleep and can't be set.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use rusqlite::Connection;
use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};

use crate::files::{self, Lock};
use crate::{Checkpoint, Entry, Event, Log, Result, schema};

const DAY: i64 = 24 * 60 * 60;
/// Only the wall clock knows how long the machine was off. It is believed for a long weekend.
const LONGEST_UNPROVEN: i64 = 3 * DAY;
/// The two clocks drift apart by less than this.
const JUMP: i64 = 10 * 60;
const BETWEEN_MARKS: i64 = 60 * 60;

/// What the machine's clocks say at one moment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Now {
    /// The date and time.
    pub wall: DateTime<Utc>,
    /// It differs after each restart.
    pub boot: String,
    /// The time since that restart.
    pub uptime: Duration,
}

impl Now {
    /// Reads the clocks.
    pub fn read() -> Self {
        #[cfg(target_os = "macos")]
        let (clock, boot) = (
            ClockId::Monotonic,
            <sysctl::Ctl as sysctl::Sysctl>::new("kern.bootsessionuuid")
                .and_then(|it| sysctl::Sysctl::value_string(&it))
                .ok(),
        );
        #[cfg(not(target_os = "macos"))]
        let (clock, boot) = (
            ClockId::Boottime,
            std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok(),
        );
        Self {
            wall: Utc::now(),
            boot: boot.unwrap_or_default(),
            uptime: clock_gettime(clock).try_into().unwrap_or_default(),
        }
    }

    /// The seconds that have surely passed since `earlier`, and by how many the wall clock jumped, if it did.
    pub fn since(&self, earlier: &Self) -> (i64, Option<i64>) {
        let (by_wall, seconds) = ((self.wall - earlier.wall).num_seconds(), |it: Duration| {
            it.as_secs().cast_signed()
        });
        if self.boot == earlier.boot && self.uptime >= earlier.uptime {
            let passed = seconds(self.uptime) - seconds(earlier.uptime);
            return (
                passed,
                Some(by_wall - passed).filter(|jump| jump.abs() > JUMP),
            );
        }
        let jump = Some(by_wall).filter(|it| !(-JUMP..=30 * DAY).contains(it));
        (
            seconds(self.uptime) + (by_wall - seconds(self.uptime)).clamp(0, LONGEST_UNPROVEN),
            jump,
        )
    }
}

/// `audit.clock`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Age {
    version: u32,
    log: String,
    seen: Now,
    /// The seconds that have surely passed since the log began.
    seconds: i64,
    /// By each of these ages, the log had reached this record.
    marks: Vec<(i64, u64)>,
}

impl Age {
    /// The last record that is surely this old.
    pub(crate) fn older_than(&self, days: u32) -> u64 {
        let old = self
            .marks
            .iter()
            .filter(|(age, _)| self.seconds - age >= i64::from(days) * DAY);
        old.map(|(_, seq)| *seq).max().unwrap_or(0)
    }

    /// With no file, the records' own times are believed, but no gap for more than a restart's.
    fn from_records(db: &Connection, log: String, now: &Now) -> Result<Self> {
        let mut age = Self {
            version: 1,
            log,
            seen: now.clone(),
            seconds: 0,
            marks: Vec::new(),
        };
        let mut latest = None;
        let mut pass_to = |age: &mut Self, time: i64| {
            let before = latest.replace(time.max(latest.unwrap_or(time)));
            age.seconds += (time - before.unwrap_or(time)).clamp(0, LONGEST_UNPROVEN);
        };
        let mut statement = db.prepare(
            "SELECT max(seq), max(time) / 1000 FROM records GROUP BY time / 3600000 ORDER BY 1",
        )?;
        for hour in statement.query_map([], |row| Ok((schema::seq(row, 0)?, row.get(1)?)))? {
            let (seq, time) = hour?;
            pass_to(&mut age, time);
            age.marks.push((age.seconds, seq));
        }
        pass_to(&mut age, now.wall.timestamp());
        Ok(age)
    }
}

impl Log {
    /// Notes how far the log has come by now, and records any jump of the clock since the last call.
    pub fn keep_time(&self, now: &Now) -> Result<()> {
        self.age(now).map(drop)
    }

    pub(crate) fn age(&self, now: &Now) -> Result<Age> {
        let _alone = Lock::take(&self.folder, files::CLOCK_LOCK)?;
        let db = self.snapshot()?;
        let Checkpoint { log, seq, .. } = Checkpoint::latest(&db)?;
        let kept = files::read_if_present(&self.folder.join(files::CLOCK))?
            .and_then(|bytes| serde_json::from_slice::<Age>(&bytes).ok());
        let mut age =
            match kept.filter(|it| it.log == log && it.marks.iter().all(|mark| mark.1 <= seq)) {
                Some(age) => age,
                None => Age::from_records(&db, log, now)?,
            };
        let first: u64 = db.query_row("SELECT coalesce(min(seq), 0) FROM records", [], |row| {
            schema::seq(row, 0)
        })?;
        drop(db);
        // Another process may have read the clocks a moment later, and got here first.
        let is_behind =
            now.boot == age.seen.boot && now.uptime < age.seen.uptime && !now.boot.is_empty();
        let (passed, jump) = if is_behind {
            (0, None)
        } else {
            now.since(&std::mem::replace(&mut age.seen, now.clone()))
        };
        if let Some(jump) = jump {
            let (way, length) = (
                if jump > 0 { "ahead" } else { "back" },
                TimeDelta::seconds(jump.abs() + 30),
            );
            let length = if length.num_days() > 1 {
                format!("{} days", length.num_days())
            } else {
                format!("{} minutes", length.num_minutes())
            };
            self.append(
                Entry::new(Self::OWN_TASK, Event::Clock)
                    .with_text("detail", format!("it went {length} {way}")),
            )?;
        }
        age.seconds += passed;
        age.marks.retain(|mark| mark.1 >= first);
        if age.marks.last().is_none_or(|last| last.1 < seq) {
            if matches!(age.marks[..], [.., (before_last, _), _] if age.seconds - before_last < BETWEEN_MARKS)
            {
                age.marks.pop();
            }
            age.marks.push((age.seconds, seq));
        }
        files::replace(&self.folder, files::CLOCK, &serde_json::to_vec(&age)?)?;
        Ok(age)
    }
}

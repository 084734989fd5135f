//! A Mac's calendars and reminders, of every account that it has, as plain records.
//!
//! Times are seconds since 1970. What the records mean is for `hushgate-services` to say.

#[cfg(target_os = "macos")]
mod macos;

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// An error is a message for the user.
pub type Result<T> = std::result::Result<T, String>;

/// EventKit. Each call blocks, and the first waits for the user to answer the system's prompt.
pub trait Store: Send + Sync {
    /// Every occurrence that overlaps the span, which is at most four years.
    fn events(&self, span: Range<i64>) -> Result<Vec<Event>>;
    /// The name of the calendar that the user has chosen for new events.
    fn default_calendar(&self) -> Result<String>;
    /// Adds an event to that calendar, and gives its id.
    fn add_event(&self, fields: &Fields, zone: &str, repeat: Option<&Repeat>) -> Result<String>;
    /// `None` if it is not there.
    fn event(&self, which: &Which) -> Result<Option<Event>>;
    /// Changes it, or with `None` removes it.
    fn set_event(&self, which: &Which, fields: Option<&Fields>) -> Result<()>;
    /// Those that are not done.
    fn reminders(&self) -> Result<Vec<Reminder>>;
    /// Adds one to the list of this name, or to the default list, and gives its id.
    fn add_reminder(&self, title: &str, due: Option<i64>, list: Option<&str>) -> Result<String>;
    /// Whether it is done. `None` if it is not there.
    fn is_done(&self, reminder: &str) -> Result<Option<bool>>;
    /// Marks it, or with `None` removes it.
    fn set_done(&self, reminder: &str, is_done: Option<bool>) -> Result<()>;
}

/// This Mac's store. `None` on any other system.
pub fn system() -> Option<Arc<dyn Store>> {
    #[cfg(target_os = "macos")]
    return Some(Arc::new(macos::EventKit));
    #[cfg(not(target_os = "macos"))]
    None
}

/// An event, or one occurrence of a series.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Which {
    /// All of a series' occurrences share it.
    pub id: String,
    /// The start that the series gives the occurrence. Without it, the whole series is meant.
    pub occurrence: Option<i64>,
}

/// What can be written of an event.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fields {
    /// Its title.
    pub title: String,
    /// Its start and end. An all-day event ends within its last day, by this Mac's clock.
    pub time: Range<i64>,
    /// Whether it takes whole days.
    pub is_all_day: bool,
    /// Where it is.
    pub location: String,
    /// Its notes.
    pub notes: String,
}

/// An event as it is read.
#[derive(Clone, Debug, Default)]
pub struct Event {
    /// Which it is.
    pub which: Which,
    /// What can be written of it.
    pub fields: Fields,
    /// Who called it, if it is a meeting.
    pub organizer: Option<Person>,
    /// Who is invited.
    pub attendees: Vec<Person>,
    /// Whether it was called off.
    pub is_cancelled: bool,
}

/// Someone in a meeting.
#[derive(Clone, Debug, Default)]
pub struct Person {
    /// Their name.
    pub name: Option<String>,
    /// Usually a `mailto:` address.
    pub url: String,
    /// Whether it is the Mac's user.
    pub is_user: bool,
    /// Whether they have said no.
    pub has_declined: bool,
}

/// How an event repeats. The lists are those of an iCalendar rule.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Repeat {
    /// 0 to 3, for daily, weekly, monthly and yearly.
    pub frequency: isize,
    /// 2 for every other time.
    pub interval: isize,
    /// Each day from 1 for Sunday, with its week in the month or year, or 0.
    pub weekdays: Vec<(isize, isize)>,
    /// `BYMONTHDAY`.
    pub month_days: Vec<isize>,
    /// `BYMONTH`.
    pub months: Vec<isize>,
    /// `BYSETPOS`.
    pub positions: Vec<isize>,
    /// How often in all.
    pub count: Option<usize>,
    /// The last start.
    pub until: Option<i64>,
}

/// A reminder that is not done.
#[derive(Clone, Debug, Default)]
pub struct Reminder {
    /// Its id.
    pub id: String,
    /// Its words.
    pub title: String,
    /// The name of its list.
    pub list: String,
    /// When it is due.
    pub due: Option<i64>,
}

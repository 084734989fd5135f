//! Requests that the clock makes: on days of the week, or before each meeting.

use chrono::{Datelike, Days, NaiveDateTime, NaiveTime, TimeDelta, Utc, Weekday};
use hushgate_gateway::Permit;
use hushgate_policy::Effect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::clock::{Instant, Zone};
use crate::error::{Result, invalid};
use crate::output::Written;
use crate::store::{Number, Stored};
use crate::text::{lines_or, one_line, spaced_words};
use crate::tool::{Call, Deed, Tool};
use crate::{Error, Output, Services, calendar};

/// After sleep, a run that is later than this is told of and left out.
const LATEST: TimeDelta = TimeDelta::hours(2);
const MOST_REMEMBERED: usize = 64;
const USUAL_LEAD: u32 = 10;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum When {
    Weekly {
        request: String,
        days: Vec<Weekday>,
        at: NaiveTime,
    },
    BeforeMeetings {
        minutes: u32,
    },
}

#[derive(Serialize, Deserialize)]
struct Schedule {
    when: When,
    made: Instant,
    /// The latest runs, each by its time on the wall. So no change of the clock or the zone repeats or blocks one.
    done: Vec<NaiveDateTime>,
}

impl Stored for Schedule {
    const SHELF: &'static str = "schedule";
}

/// News that waits for the user's next request.
#[derive(Serialize, Deserialize)]
pub(crate) struct Untold(String);

impl Stored for Untold {
    const SHELF: &'static str = "untold";
}

impl When {
    fn in_words(&self) -> String {
        const NAMES: [&str; 7] = [
            "Monday",
            "Tuesday",
            "Wednesday",
            "Thursday",
            "Friday",
            "Saturday",
            "Sunday",
        ];
        match self {
            Self::BeforeMeetings { minutes } => {
                format!("a briefing {minutes} minutes before each meeting")
            }
            Self::Weekly { request, days, at } => {
                let names: Vec<_> = days
                    .iter()
                    .map(|day| NAMES[day.num_days_from_monday() as usize])
                    .collect();
                let days = if names == NAMES {
                    "day".into()
                } else if names == NAMES[..5] {
                    "weekday".into()
                } else {
                    names.join(" and ")
                };
                format!("every {days} at {}, {request}", at.format("%H:%M"))
            }
        }
    }
}

impl Schedule {
    /// The runs that have come and are not done, each with its request and how late it is.
    fn due(
        &self,
        now: Instant,
        zone: Zone,
        meetings: &[Instant],
    ) -> Vec<(NaiveDateTime, String, TimeDelta)> {
        let mut runs: Vec<_> = match &self.when {
            When::Weekly { request, days, at } => {
                let dates = (0..8)
                    .map(|back| zone.wall(now).date() - Days::new(back))
                    .filter(|date| days.contains(&date.weekday()));
                let last = dates
                    .map(|date| date.and_time(*at))
                    .find(|wall| zone.instant(*wall) <= now);
                Vec::from_iter(
                    last.filter(|wall| zone.instant(*wall) > self.made)
                        .map(|wall| (wall, request.clone(), now - zone.instant(wall))),
                )
            }
            When::BeforeMeetings { minutes } => {
                let near = meetings.iter().filter(|start| {
                    now < **start && **start - now <= TimeDelta::minutes((*minutes).into())
                });
                near.map(|start| {
                    (
                        start.naive_utc(),
                        format!(
                            "brief me on the meeting at {}",
                            zone.wall(*start).format("%I:%M %P")
                        ),
                        TimeDelta::zero(),
                    )
                })
                .collect()
            }
        };
        runs.dedup();
        runs.retain(|(wall, ..)| !self.done.contains(wall));
        runs
    }
}

impl Services {
    /// The requests that are due. Each is given once, to one process, even after a restart.
    pub fn take_scheduled(&self, meetings: &[Instant]) -> Result<Vec<String>, Error> {
        self.take_scheduled_at(Utc::now(), meetings)
    }

    fn take_scheduled_at(&self, now: Instant, meetings: &[Instant]) -> Result<Vec<String>> {
        let (zone, mut requests) = (self.zone(), Vec::new());
        self.store.change(|shelves| {
            for (number, mut schedule) in shelves
                .all::<Schedule>()?
                .into_iter()
                .filter(|_| self.has(&super::AREA))
            {
                for (wall, request, late) in schedule.due(now, zone, meetings) {
                    schedule.done.insert(0, wall);
                    schedule.done.truncate(MOST_REMEMBERED);
                    shelves.put(number, &schedule)?;
                    if late <= LATEST {
                        requests.push(request);
                    } else {
                        shelves.add(&Untold(format!(
                            "I was not running {}, so I left out: {request}.",
                            zone.in_words(now - late)
                        )))?;
                    }
                }
            }
            Ok(())
        })?;
        Ok(requests)
    }

    /// Whether any schedule needs the calendar.
    pub fn follows_meetings(&self) -> bool {
        self.store.all::<Schedule>().is_ok_and(|all| {
            all.iter()
                .any(|(_, it)| matches!(it.when, When::BeforeMeetings { .. }))
        })
    }

    /// When the meetings of the next day start. The permit is for a look at the calendar.
    pub async fn meetings(&self, permit: Permit) -> Option<Vec<Instant>> {
        permit
            .spend()
            .ok()
            .filter(|it| it.action().name() == "calendar_list")?;
        let services = Self {
            reach: vec![calendar::AREA.name],
            ..self.clone()
        };
        let events = calendar::between(&services, Utc::now()..Utc::now() + TimeDelta::days(1))
            .await
            .ok()?
            .events;
        Some(
            events
                .iter()
                .filter(|it| it.is_a_meeting())
                .map(|it| self.zone().start_of(it.span.start))
                .collect(),
        )
    }

    /// Keeps news for [`Self::take_untold`].
    pub fn tell_later(&self, news: String) -> Result<(), Error> {
        self.store
            .change(|shelves| shelves.add(&Untold(news)).map(drop))
    }

    /// The news that has waited for the user.
    pub fn take_untold(&self) -> Result<Vec<String>, Error> {
        let all = self.store.all::<Untold>()?;
        let take = |(number, Untold(news))| {
            self.store
                .change(|shelves| shelves.remove::<Untold>(number))
                .map(|()| news)
        };
        all.into_iter().map(take).collect()
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Add {
    /// As the user would say it, such as "give me my briefing" or "run the backup routine".
    request: Option<String>,
    /// Such as ["monday", "friday"].
    #[serde(default)]
    days: Vec<String>,
    /// As 08:00.
    at: Option<String>,
    /// In place of the others, for a briefing before each meeting.
    minutes_before_meetings: Option<u32>,
}

impl Tool for Add {
    const NAME: &'static str = "schedule_add";
    const DEED: Deed = Deed::Undoable("set a schedule");
    const ABOUT: &'static str =
        "Have a request made on days of the week, or a briefing before each meeting.";
    type Plan = When;

    async fn prepare(self, services: &Services) -> Result<Call<When>> {
        let request = one_line(&self.request.unwrap_or_default());
        let when = match self.at {
            None if !request.is_empty() => return Err(invalid("give `at` and `days`")),
            None if !services.has(&calendar::AREA) => {
                return Err(invalid("no calendar is connected"));
            }
            None => When::BeforeMeetings {
                minutes: self
                    .minutes_before_meetings
                    .unwrap_or(USUAL_LEAD)
                    .clamp(1, 12 * 60),
            },
            Some(at) => {
                let days: Option<Vec<Weekday>> =
                    self.days.iter().map(|day| day.parse().ok()).collect();
                let mut days = days
                    .filter(|it| !it.is_empty() && !request.is_empty())
                    .ok_or_else(|| invalid("give `request`, and `days` by their names"))?;
                days.sort_by_key(Weekday::num_days_from_monday);
                days.dedup();
                When::Weekly {
                    request: request.clone(),
                    days,
                    at: NaiveTime::parse_from_str(&at, "%H:%M")
                        .map_err(|_| invalid("`at` is a time like 08:00"))?,
                }
            }
        };
        // The request will count as the user's own, so a page must not get to write it unasked.
        Ok(Call::new("set a schedule", when.clone())
            .remembers(request)
            .detail("Schedule", when.in_words()))
    }

    async fn run(when: When, services: &Services) -> Result<Output> {
        let (words, schedule) = (
            when.in_words(),
            Schedule {
                when,
                made: Utc::now(),
                done: Vec::new(),
            },
        );
        let number = services.store.change(|shelves| shelves.add(&schedule))?;
        services.made_row::<Schedule>(number);
        Ok(Output::by_anyone(format!(
            "Schedule {number}: {words}.{}",
            services.unless_listening()
        )))
    }
}

fn listed(services: &Services) -> Result<Vec<(Number, String)>> {
    services.may_read(super::AREA.name)?;
    Ok(services
        .store
        .all::<Schedule>()?
        .into_iter()
        .map(|(number, it)| (number, it.when.in_words()))
        .collect())
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct List {}

impl Tool for List {
    const NAME: &'static str = "schedule_list";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "List the schedules, with their numbers.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("list your schedules", self))
    }

    async fn run(_: Self, services: &Services) -> Result<Output> {
        Ok(Output::by_anyone(lines_or(
            listed(services)?
                .iter()
                .map(|(number, words)| format!("{number}. {words}")),
            "No schedules.",
        )))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Cancel {
    number: Option<Number>,
    /// In place of `number`, words from it.
    #[serde(default)]
    words: String,
}

impl Tool for Cancel {
    const NAME: &'static str = "schedule_cancel";
    const DEED: Deed = Deed::Did("cancelled a schedule");
    const ABOUT: &'static str = "Cancel a schedule.";
    type Plan = Number;

    fn looks_up(&self) -> Option<&'static str> {
        Some("schedule_list")
    }

    async fn prepare(self, services: &Services) -> Result<Call<Number>> {
        let mut all = listed(services)?;
        let has_words = |text: &str| {
            spaced_words(&self.words)
                .split_whitespace()
                .all(|word| spaced_words(text).contains(&format!(" {word}")))
        };
        all.retain(|(number, words)| {
            self.number
                .map_or_else(|| has_words(words), |wanted| wanted == *number)
        });
        match &all[..] {
            [(number, words)] => Ok(Call::new(format!("cancel the schedule: {words}"), *number)
                .kept(true)
                .effect(Effect::Delete)),
            [] => Err(invalid("there is no such schedule")),
            _ => Err(invalid(
                "several schedules fit; list them, and say its number",
            )),
        }
    }

    async fn run(number: Number, services: &Services) -> Result<Output> {
        services
            .keeping_rows::<Schedule>(&[number], |shelves| shelves.remove::<Schedule>(number))?;
        Ok(Output::by_anyone(format!(
            "Schedule {number} is cancelled."
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Bench;

    fn scheduled(when: When) -> (Bench, impl Fn(&Bench, &str, &[Instant]) -> usize) {
        let bench = Bench::new();
        let schedule = Schedule {
            when,
            made: "2027-03-01T00:00:00Z".parse().unwrap(),
            done: Vec::new(),
        };
        bench
            .services
            .store
            .change(|shelves| shelves.add(&schedule))
            .unwrap();
        (bench, |bench: &Bench, wall: &str, meetings: &[Instant]| {
            let now = bench
                .services
                .zone()
                .instant(format!("{wall}:00").parse().unwrap());
            bench
                .services
                .take_scheduled_at(now, meetings)
                .unwrap()
                .len()
        })
    }

    #[test]
    fn a_schedule_runs_once_through_sleep_and_changes_of_the_clock() {
        let (days, at) = (
            vec![Weekday::Mon, Weekday::Tue, Weekday::Wed],
            NaiveTime::from_hms_opt(8, 0, 0).unwrap(),
        );
        let (bench, runs) = scheduled(When::Weekly {
            request: "give me my briefing".into(),
            days,
            at,
        });
        runs(&bench, "2027-03-07T12:00", &[]);
        bench.services.take_untold().unwrap();
        for (wall, wanted) in [
            ("2027-03-08T07:59", 0),
            ("2027-03-08T08:00", 1),
            ("2027-03-08T08:01", 0),
            // The clock goes back, and then far ahead for a moment.
            ("2027-03-08T07:30", 0),
            ("2027-03-08T08:00", 0),
            ("2028-04-13T23:00", 0),
            // The Mac wakes a little late, and then much too late.
            ("2027-03-09T08:40", 1),
            ("2027-03-10T15:00", 0),
        ] {
            assert_eq!(runs(&bench, wall, &[]), wanted, "{wall}");
        }
        let untold = bench.services.take_untold().unwrap();
        assert!(untold.last().unwrap().contains("10 Mar"), "{untold:?}");
        assert!(bench.services.take_untold().unwrap().is_empty());
    }

    #[test]
    fn each_meeting_gets_one_briefing_before_it_starts() {
        let (bench, runs) = scheduled(When::BeforeMeetings { minutes: 10 });
        let meetings = ["10:00", "11:00"].map(|at| {
            bench
                .services
                .zone()
                .instant(format!("2027-03-08T{at}:00").parse().unwrap())
        });
        assert_eq!(
            ["09:49", "09:50", "09:55", "11:01"].map(|at| runs(
                &bench,
                &format!("2027-03-08T{at}"),
                &meetings
            )),
            [0, 1, 0, 0]
        );
    }
}

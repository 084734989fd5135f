//! Tasks, reminders and timers. A reminder is a task with a time.

pub(crate) mod schedules;
#[cfg(test)]
mod tests;
mod timers;

use std::fs::{File, TryLockError};
use std::path::PathBuf;

use chrono::{NaiveTime, TimeDelta, Utc};
use hushgate_policy::Effect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::timers::{CancelTimer, ListTimers, StartTimer, Timer};
use crate::clock::{Instant, Moment, Zone};
use crate::error::{Attempt, Result, invalid};
use crate::output::Written;
use crate::store::{Number, Stored};
use crate::text::{lines_or, one_line};
use crate::tool::{Area, Call, Deed, Entry, Tool};
use crate::{Error, Output, Services};

/// When a task that is due on a day is announced.
const MORNING: TimeDelta = TimeDelta::hours(9);
const MOST_LISTED: usize = 100;

pub(crate) const AREA: Area = Area {
    name: "tasks",
    cues: "task, todo, to do$, remind, timer, alarm, due$, tick off, check off, cross off, \
           as done, my list, shopping list, dont let me forget, wake me, every day, every week, every morning, schedules",
    lacks: |_| None,
    tools: &[
        Entry::of::<Add>(),
        Entry::of::<List>(),
        Entry::of::<Complete>(),
        Entry::of::<Delete>(),
        Entry::of::<StartTimer>(),
        Entry::of::<ListTimers>(),
        Entry::of::<CancelTimer>(),
        Entry::of::<schedules::Add>(),
        Entry::of::<schedules::List>(),
        Entry::of::<schedules::Cancel>(),
    ],
};

#[derive(Serialize, Deserialize)]
struct Task {
    text: String,
    due: Option<Instant>,
    announced: bool,
    done: bool,
}

impl Stored for Task {
    const SHELF: &'static str = "task";
}

impl Task {
    fn in_words(&self, zone: Zone) -> String {
        match self.due {
            Some(due) => format!("{} (due {})", self.text, zone.in_words(due)),
            None => self.text.clone(),
        }
    }
}

impl Services {
    /// The announcements that are due. Each is given once, to one process, even after a restart.
    pub fn take_due(&self) -> Result<Vec<String>, Error> {
        self.take_due_at(Utc::now())
    }

    fn take_due_at(&self, now: Instant) -> Result<Vec<String>> {
        let zone = self.zone();
        let late = |due: Instant| match now - due {
            delay if delay > TimeDelta::minutes(2) => {
                format!(" It was due {}.", zone.in_words(due))
            }
            _ => String::new(),
        };
        self.store.change(|shelves| {
            let mut announcements = Vec::new();
            for (number, timer) in shelves.all::<Timer>()? {
                if timer.ends <= now {
                    shelves.remove::<Timer>(number)?;
                    announcements.push(format!("Time is up: {}.{}", timer.label, late(timer.ends)));
                }
            }
            for (number, mut task) in shelves.all::<Task>()? {
                if let Some(due) = task
                    .due
                    .filter(|due| *due <= now && !task.announced && !task.done)
                {
                    task.announced = true;
                    shelves.put(number, &task)?;
                    announcements.push(format!("Reminder: {}.{}", task.text, late(due)));
                }
            }
            Ok(announcements)
        })
    }

    /// Tells other processes that this one announces what is due, for as long as the file is kept.
    pub fn keep_time(&self) -> Result<File, Error> {
        let file = File::create(self.timekeeper_lock()).could_not("create timekeeper.lock")?;
        file.lock_shared().could_not("lock timekeeper.lock")?;
        Ok(file)
    }

    fn timekeeper_lock(&self) -> PathBuf {
        self.places.state.join("timekeeper.lock")
    }

    /// A warning, where a timer would pass in silence.
    fn unless_listening(&self) -> &'static str {
        match File::open(self.timekeeper_lock()).map(|file| file.try_lock()) {
            Ok(Err(TryLockError::WouldBlock)) => "",
            _ => " It is announced only while `hushgate` is listening, and it is not now.",
        }
    }
}

/// The open tasks, soonest first, each with its number.
pub(crate) fn open(services: &Services) -> Result<Vec<(Number, String)>> {
    listed(services, false)
}

fn listed(services: &Services, done: bool) -> Result<Vec<(Number, String)>> {
    services.may_read(AREA.name)?;
    let (mut tasks, zone) = (services.store.all::<Task>()?, services.zone());
    tasks.retain(|(_, task)| task.done == done);
    tasks.sort_by_key(|(_, task)| (task.due.is_none(), task.due));
    Ok(tasks
        .iter()
        .map(|(number, task)| (*number, task.in_words(zone)))
        .collect())
}

fn no_such_task(number: Number) -> Error {
    invalid(format!(
        "there is no task {number}; use a number from task_list"
    ))
}

#[derive(Deserialize, JsonSchema)]
struct Add {
    text: String,
    /// When to remind the user, as 2026-03-09T14:00 or 2026-03-09.
    due: Option<String>,
    /// In place of `due`, for "in 20 minutes".
    in_minutes: Option<u32>,
}

/// A delay stays a delay until the call runs, so that preparing twice gives the same call.
#[derive(Serialize, Deserialize)]
struct Adding {
    text: String,
    due: Option<Instant>,
    in_minutes: Option<u32>,
}

impl Tool for Add {
    const NAME: &'static str = "task_add";
    const DEED: Deed = Deed::Undoable("added a task");
    const ABOUT: &'static str = "Add a task. With a time it is a reminder, announced when due.";
    type Plan = Adding;

    async fn prepare(self, services: &Services) -> Result<Call<Adding>> {
        let zone = services.zone();
        let due = match self.due.map(|due| zone.parse(&due)).transpose()? {
            Some(Moment::At(due)) if due < Utc::now() - TimeDelta::minutes(5) => {
                return Err(invalid(format!(
                    "that time has passed; it is {}",
                    zone.now_in_words()
                )));
            }
            Some(Moment::At(due)) => Some(due),
            Some(Moment::Day(day)) => Some(zone.instant(day.and_time(NaiveTime::MIN) + MORNING)),
            None => None,
        };
        let (text, in_minutes) = (
            one_line(&self.text),
            self.in_minutes.filter(|count| *count > 0),
        );
        if due.is_some() && in_minutes.is_some() {
            return Err(invalid("give `due` or `in_minutes`, not both"));
        }
        let plan = Adding {
            text: text.clone(),
            due,
            in_minutes,
        };
        let reminds =
            (due.is_some() || in_minutes.is_some()).then_some(Deed::Undoable("set a reminder"));
        Ok(Call::new("add a task", plan)
            .detail("Task", text)
            .deed(reminds))
    }

    async fn run(plan: Adding, services: &Services) -> Result<Output> {
        let delayed = |minutes: u32| Utc::now() + TimeDelta::minutes(minutes.into());
        let task = Task {
            text: plan.text,
            due: plan.due.or(plan.in_minutes.map(delayed)),
            announced: false,
            done: false,
        };
        let number = services.store.change(|shelves| shelves.add(&task))?;
        services.made_row::<Task>(number);
        let warning = task.due.map_or("", |_| services.unless_listening());
        let task = task.in_words(services.zone());
        Ok(Output::by_anyone(format!(
            "Added task {number}: {task}.{warning}"
        )))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct List {
    /// The completed tasks, and not the open ones.
    #[serde(default)]
    done: bool,
}

impl Tool for List {
    const NAME: &'static str = "task_list";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "List tasks and reminders, with their numbers.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("list your tasks", self))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        let tasks = listed(services, plan.done)?;
        let lines = tasks
            .iter()
            .take(MOST_LISTED)
            .map(|(number, task)| format!("{number}. {task}"));
        let more = (tasks.len() > MOST_LISTED).then(|| format!("({} in all)", tasks.len()));
        Ok(Output::by_anyone(lines_or(lines.chain(more), "No tasks.")))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Complete {
    /// A number from task_list.
    task: Number,
}

impl Tool for Complete {
    const NAME: &'static str = "task_complete";
    const DEED: Deed = Deed::Undoable("completed a task");
    const ABOUT: &'static str = "Mark a task as done.";
    type Plan = Number;

    fn looks_up(&self) -> Option<&'static str> {
        Some("task_list")
    }

    async fn prepare(self, services: &Services) -> Result<Call<Number>> {
        about_task("complete a task", self.task, services)
    }

    async fn run(number: Number, services: &Services) -> Result<Output> {
        services.keeping_rows::<Task>(&[number], |shelves| {
            let found = shelves
                .all::<Task>()?
                .into_iter()
                .find(|(known, _)| *known == number);
            let (_, task) = found.ok_or_else(|| no_such_task(number))?;
            shelves.put(number, &Task { done: true, ..task })
        })?;
        Ok(Output::by_anyone(format!("Task {number} is done.")))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Delete {
    /// A number from task_list.
    task: Number,
}

impl Tool for Delete {
    const NAME: &'static str = "task_delete";
    const DEED: Deed = Deed::Did("deleted a task");
    const ABOUT: &'static str = "Cancel a task or reminder, and delete it.";
    type Plan = Number;

    fn looks_up(&self) -> Option<&'static str> {
        Some("task_list")
    }

    async fn prepare(self, services: &Services) -> Result<Call<Number>> {
        Ok(about_task("delete a task", self.task, services)?.effect(Effect::Delete))
    }

    async fn run(number: Number, services: &Services) -> Result<Output> {
        services.keeping_rows::<Task>(&[number], |shelves| shelves.remove::<Task>(number))?;
        Ok(Output::by_anyone(format!("Task {number} is deleted.")))
    }
}

fn about_task(summary: &str, number: Number, services: &Services) -> Result<Call<Number>> {
    services.may_read(AREA.name)?;
    let task: Task = services
        .store
        .get(number)?
        .ok_or_else(|| no_such_task(number))?;
    Ok(Call::new(summary, number)
        .kept(true)
        .detail("Task", task.in_words(services.zone())))
}

//! Routines: skills whose steps were recorded, and so can be replayed with no model.

use chrono::{TimeDelta, Utc};
use hushgate_policy::Effect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::library::{Content, checked_name};
use super::steps::{Command, Routine};
use super::{AREA, library};
use crate::clock::Instant;
use crate::error::{Attempt, Result, invalid};
use crate::output::Written;
use crate::store::{Shelves, Stored};
use crate::text::{one_line, shorten};
use crate::tool::{Call, Deed, Tool};
use crate::{Error, Output, Services};

/// After a pause this long, a direct command starts a new sitting.
const SITTING: TimeDelta = TimeDelta::minutes(5);
const KEPT_FOR: TimeDelta = TimeDelta::days(1);
const MOST_KEPT: usize = 100;
/// The arguments that a request's words can end up in.
const WORDED: [&str; 4] = ["text", "url", "phrase", "query"];

/// What a task leaves for a routine.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Taped {
    /// A step that can be taken again.
    Step(Command),
    /// One that can't, and why.
    Unrepeatable(String),
    /// No routine reaches back past this.
    Boundary,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Trail {
    at: Instant,
    /// Empty where a recording begins.
    taped: Vec<Taped>,
    values: Vec<String>,
    /// Whether it is a whole job, and not one small command among many.
    is_whole: bool,
}

impl Stored for Trail {
    const SHELF: &'static str = "trail";
}

/// How often a task has been done, by its steps without their values.
#[derive(Serialize, Deserialize)]
pub(crate) struct Habit(String, u32);

impl Stored for Habit {
    const SHELF: &'static str = "habit";
}

impl Command {
    /// Such as "click Send".
    pub fn in_words(&self) -> String {
        let arguments = self.arguments.as_object().into_iter().flatten();
        let told = arguments
            .filter(|(name, _)| !["in_app", "role", "button"].contains(&name.as_str()))
            .filter_map(|(_, value)| value.as_str());
        one_line(&told.fold(self.tool.replace('_', " "), |all, value| {
            format!("{all} {}", shorten(value, 200))
        }))
    }
}

impl Routine {
    /// The steps, with these values in place of the recorded ones. Several are parted by "and" or commas.
    pub fn with(&self, values: Option<&str>) -> Result<Vec<Command>, Error> {
        let Some(values) = values.map(|it| it.trim_end_matches('.')) else {
            return Ok(self.steps.clone());
        };
        let parts = values
            .split(" and ")
            .flat_map(|it| it.split(", "))
            .map(|it| it.trim_matches([',', ' ']));
        let given: Vec<_> = if self.values.len() == 1 {
            vec![values]
        } else {
            parts.collect()
        };
        if given.len() != self.values.len() {
            return Err(invalid(format!(
                "the routine takes {} values, in place of: {}",
                self.values.len(),
                self.values.join("; ")
            )));
        }
        self.replacing(&given)
    }

    fn replacing(&self, given: &[&str]) -> Result<Vec<Command>> {
        fn replace(value: &mut Value, with: &impl Fn(&str) -> String) {
            match value {
                Value::String(text) => *text = with(text),
                Value::Array(items) => items.iter_mut().for_each(|it| replace(it, with)),
                Value::Object(fields) => fields
                    .iter_mut()
                    .filter(|(name, _)| !["in_app", "keys", "role"].contains(&name.as_str()))
                    .for_each(|(_, it)| replace(it, with)),
                _ => {}
            }
        }
        let mut longest_first: Vec<_> = self.values.iter().filter(|it| !it.is_empty()).collect();
        longest_first.sort_by_key(|it| std::cmp::Reverse(it.len()));
        let whole_words = longest_first
            .iter()
            .map(|it| format!(r"\b{{start-half}}{}\b{{end-half}}", regex::escape(it)));
        let old = regex::Regex::new(&Vec::from_iter(whole_words).join("|"))
            .could_not("read the routine's values")?;
        let new = |found: &regex::Captures| {
            self.values
                .iter()
                .zip(given)
                .find(|(old, _)| **old == found[0])
                .map_or("", |(_, new)| new)
                .to_owned()
        };
        let mut steps = self.steps.clone();
        steps.iter_mut().for_each(|step| {
            replace(&mut step.arguments, &|text| {
                old.replace_all(text, new).into_owned()
            })
        });
        Ok(steps)
    }
}

fn steps_in(taped: &[Taped]) -> impl Iterator<Item = &Command> {
    taped.iter().filter_map(|it| {
        if let Taped::Step(step) = it {
            Some(step)
        } else {
            None
        }
    })
}

fn add_within_limit<T: Stored>(
    shelves: &Shelves,
    item: &T,
    is_old: impl Fn(&T) -> bool,
) -> Result<()> {
    let all = shelves.all::<T>()?;
    for (place, (number, kept)) in all.iter().enumerate() {
        if place + MOST_KEPT <= all.len() || is_old(kept) {
            shelves.remove::<T>(*number)?;
        }
    }
    shelves.add(item).map(drop)
}

impl Services {
    /// Keeps a task's steps for a day, sealed. `personal` are the values in its request.
    /// Says whether the same task has now been done for the third time.
    pub fn keep_steps(
        &self,
        mut taped: Vec<Taped>,
        request: &str,
        personal: Vec<&str>,
        took_a_model: bool,
    ) -> Result<bool, Error> {
        if !self.has(&AREA) {
            return Ok(false);
        }
        if steps_in(&taped).any(|it| it.tool == Record::NAME) {
            taped.clear();
        } else if steps_in(&taped).any(|it| {
            ["routine_", "skill_", "schedule_"]
                .iter()
                .any(|area| it.tool.starts_with(area))
        }) {
            taped = vec![Taped::Boundary];
        }
        let (steps, request): (Vec<_>, _) =
            (steps_in(&taped).cloned().collect(), request.to_lowercase());
        let mut values = Vec::new();
        for step in &steps {
            let said = WORDED
                .iter()
                .filter_map(|name| step.arguments[name].as_str())
                .map(|it| it.trim().trim_end_matches('.'));
            let mut new: Vec<_> = said
                .filter(|it| !it.is_empty() && request.contains(&it.to_lowercase()))
                .collect();
            if new.is_empty() {
                new.extend(
                    personal
                        .iter()
                        .filter(|it| step.arguments.to_string().contains(**it)),
                );
            }
            values.extend(Vec::from_iter(
                new.into_iter()
                    .map(str::to_owned)
                    .filter(|it| !values.contains(it)),
            ));
        }
        let is_a_job = took_a_model
            || (steps.windows(2).any(|two| two[0] != two[1])
                && steps.iter().all(|it| it.tool != "select"));
        let shape = Vec::from_iter(steps.iter().map(|it| {
            format!(
                "{} {} {} {}",
                it.tool, it.arguments["label"], it.arguments["keys"], it.arguments["in_app"]
            )
        }))
        .join(";");
        let could_be_one = is_a_job && steps.len() == taped.len() && steps.len() > 1;
        let trail = Trail {
            at: Utc::now(),
            taped,
            values,
            is_whole: is_a_job,
        };
        self.store.change(|shelves| {
            add_within_limit(shelves, &trail, |old| trail.at - old.at > KEPT_FOR)?;
            if !could_be_one {
                return Ok(false);
            }
            let times = shelves
                .all::<Habit>()?
                .into_iter()
                .find(|(_, it)| it.0 == shape)
                .map_or(1, |(_, it)| it.1 + 1);
            add_within_limit(shelves, &Habit(shape.clone(), times), |old| old.0 == shape)?;
            Ok(times == 3)
        })
    }

    /// The routine of this name, or else the latest.
    pub fn routine(&self, name: Option<&str>) -> Result<(String, Routine), Error> {
        let library = library(self);
        let skill = match name {
            Some(name) => library
                .find(name)
                .map_err(|_| invalid("no routine has that name"))?,
            None => {
                let routines = library
                    .all()
                    .into_iter()
                    .filter(|it| it.content().is_ok_and(|it| it.routine.is_some()));
                routines
                    .max_by_key(|it| it.file().metadata().and_then(|it| it.modified()).ok())
                    .ok_or_else(|| invalid("no routine is saved"))?
            }
        };
        let content = skill
            .content()
            .map_err(|fault| invalid(format!("{} cannot be used: {fault}", skill.name)))?;
        Ok((
            skill.name,
            content
                .routine
                .ok_or_else(|| invalid("that skill has no recorded steps"))?,
        ))
    }

    /// The last `count` tasks. With no count: all since a recording began, or else the last job or sitting.
    fn recorded(&self, count: Option<usize>) -> Result<Routine> {
        let all: Vec<_> = self
            .store
            .all::<Trail>()?
            .into_iter()
            .map(|(_, it)| it)
            .filter(|it| Utc::now() - it.at <= KEPT_FOR)
            .collect();
        let start = all
            .iter()
            .rposition(|it| it.taped.iter().all(|it| *it == Taped::Boundary));
        let (is_recording, since) = (
            start.is_some_and(|at| all[at].taped.is_empty()),
            &all[start.map_or(0, |at| at + 1)..],
        );
        let goes_on = |two: &&[Trail]| {
            !two[0].is_whole && !two[1].is_whole && two[1].at - two[0].at < SITTING
        };
        let count = count.unwrap_or(if is_recording {
            since.len()
        } else {
            1 + since.windows(2).rev().take_while(goes_on).count()
        });
        let tasks = &since[since.len().saturating_sub(count)..];
        let mut routine = Routine {
            values: Vec::new(),
            steps: Vec::new(),
        };
        for task in tasks {
            if let Some(Taped::Unrepeatable(why)) = task
                .taped
                .iter()
                .find(|it| matches!(it, Taped::Unrepeatable(_)))
            {
                return Err(invalid(format!("that can't be a routine: {why}")));
            }
            routine.steps.extend(steps_in(&task.taped).cloned());
            routine.values.extend(Vec::from_iter(
                task.values
                    .iter()
                    .filter(|it| !routine.values.contains(it))
                    .cloned(),
            ));
        }
        (!routine.steps.is_empty())
            .then_some(routine)
            .ok_or_else(|| invalid("nothing has been done that could be a routine"))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Record {}

impl Tool for Record {
    const NAME: &'static str = "routine_record";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "Mark where a routine starts.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("start a routine", self))
    }

    async fn run(_: Self, _: &Services) -> Result<Output> {
        Ok(Output::by_anyone(
            "Recording. At the end, say: save that as a routine.",
        ))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Save {
    name: Option<String>,
    /// How many of the latest tasks, if the user says.
    count: Option<usize>,
}

impl Tool for Save {
    const NAME: &'static str = "routine_save";
    const DEED: Deed = Deed::Undoable("saved a routine");
    const ABOUT: &'static str =
        "Save the exact steps of the previous task as a routine, which replays with no model.";
    type Plan = (String, Routine);

    async fn prepare(self, services: &Services) -> Result<Call<Self::Plan>> {
        let (library, routine) = (library(services), services.recorded(self.count)?);
        let free = || {
            (1..)
                .map(|number: u32| number.to_string())
                .find(|name| library.find(name).is_err())
        };
        let name = checked_name(&self.name.or_else(free).unwrap_or_default())?;
        let (replaces, steps) = (library.find(&name).is_ok(), numbered(&routine));
        let call = Call::new(
            if replaces {
                "replace a skill"
            } else {
                "save a routine"
            },
            (name.clone(), routine),
        );
        Ok(call
            .kept(true)
            .effect(replaces.then_some(Effect::Overwrite))
            .detail("Routine", name)
            .detail("Steps", steps))
    }

    async fn run((name, routine): Self::Plan, services: &Services) -> Result<Output> {
        let told = format!(
            "Routine {name} is saved, with {} steps. The first is: {}. To replay it, say: run routine {name}.",
            routine.steps.len(),
            routine
                .steps
                .first()
                .map(Command::in_words)
                .unwrap_or_default()
        );
        // A page may have named the controls, or given a model the text that it typed.
        let content = Content {
            description: "A recorded routine.".into(),
            steps: numbered(&routine),
            is_users_own: false,
            routine: Some(routine),
        };
        super::save(services, name, content).await?;
        Ok(Output::by_anyone(told))
    }
}

fn numbered(routine: &Routine) -> String {
    Vec::from_iter(
        (1..)
            .zip(&routine.steps)
            .map(|(number, step)| format!("{number}. {}", step.in_words())),
    )
    .join("\n")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Bench;

    fn step(tool: &str, arguments: Value) -> Taped {
        Taped::Step(Command {
            tool: tool.into(),
            arguments,
        })
    }

    fn greet(bench: &Bench, name: &str) -> bool {
        let taped = vec![
            step("click", json!({"label": "Anatomy"})),
            step(
                "type_text",
                json!({"text": format!("Hello {name}, see you")}),
            ),
        ];
        bench
            .services
            .keep_steps(taped, &format!("greet {name}"), vec![name], true)
            .unwrap()
    }

    #[tokio::test]
    async fn a_task_is_offered_the_third_time_and_replays_with_other_values() {
        let bench = Bench::new();
        assert_eq!(
            ["Li", "Sam", "Tom", "Ana"].map(|name| greet(&bench, name)),
            [false, false, true, false]
        );
        bench.run("routine_save", json!({"name": "Greeting"})).await;
        let (name, routine) = bench.services.routine(None).unwrap();
        let steps: Vec<_> = routine
            .with(Some("Jo and $1."))
            .unwrap()
            .iter()
            .map(Command::in_words)
            .collect();
        assert_eq!(
            (name.as_str(), steps),
            (
                "greeting",
                vec![
                    "click Anatomy".into(),
                    "type text Hello Jo and $1, see you".to_owned()
                ]
            )
        );
    }

    #[test]
    fn small_commands_join_up_to_a_job_or_the_start_of_a_recording() {
        let bench = Bench::new();
        let keep = |taped| {
            bench
                .services
                .keep_steps(vec![taped], "", Vec::new(), false)
                .unwrap()
        };
        let length = || {
            bench
                .services
                .recorded(None)
                .map(|it| it.steps.len())
                .map_err(|error| error.to_string())
        };
        greet(&bench, "Ana");
        (0..3).for_each(|_| assert!(!keep(step("key", json!({"keys": "tab"})))));
        assert_eq!(length(), Ok(3));
        keep(step("routine_record", json!({})));
        greet(&bench, "Ana");
        keep(step("key", json!({"keys": "tab"})));
        assert_eq!(length(), Ok(3));
        keep(Taped::Unrepeatable("it typed a password".into()));
        assert_eq!(
            length(),
            Err("that can't be a routine: it typed a password".into())
        );
    }
}

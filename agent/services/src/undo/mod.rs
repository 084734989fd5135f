//! Undoing one task, as a tool that only the user can call.

#[cfg(test)]
mod tests;
mod values;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use async_trait::async_trait;
use hushgate_audit::Kept;
use hushgate_gateway::masking::Masker;
use hushgate_gateway::model::ToolSpec;
use hushgate_gateway::toolset::{Failure, Impact, LookUp, Output, Plan, Planning, Toolset};
use hushgate_gateway::{Permit, blocking};
use hushgate_policy::{Effect, Field, ToolCall};
use serde_json::{Value, json};

use crate::Services;
use crate::error::{Attempt, Result};
use crate::kept::Thing;
use crate::kept::files::{self, State};
use crate::kept::journal::{Change, List, compare};
use crate::output::Written;
use crate::toolset::reading;

/// The tool's name, for rules and the log.
pub const UNDO: &str = "undo";
const MOST_NAMED: usize = 3;
const MOST_PATHS: usize = 200;

/// Takes back what one task changed.
pub struct Undo {
    services: Services,
    task: String,
    lists: Vec<(Kept, List)>,
    /// What the task did that was not kept, in words.
    lost: Vec<String>,
    course: Course,
    /// Typing that the caller is to take back, with the app's own Undo.
    pub typed: Option<Typed>,
}

/// Text that was typed into the field that has the focus.
pub struct Typed {
    /// The field's window.
    pub window: u64,
    /// The field's text before.
    pub before: String,
}

/// What undoing would do now.
#[derive(Default)]
struct Course {
    /// For each list, its changes that have yet to be put back, and whether those are all.
    steps: Vec<(Vec<Change>, bool)>,
    /// The things that have changed since.
    changed: Vec<String>,
    /// Each thing that can't be put back, and why.
    faults: Vec<String>,
}

impl Undo {
    /// `deeds` are all that the task changed, each with the number of its intent.
    pub fn new(services: &Services, task: String, deeds: Vec<(u32, String)>) -> Result<Self> {
        let lists = services.journal.lists_of(&task)?;
        let all = Kept::all(&services.journal.state);
        let is_covered = |step: u32| {
            lists
                .iter()
                .any(|(kept, list)| kept.step == step && list.is_whole)
                || all
                    .iter()
                    .any(|it| it.task == task && it.step == step && it.is_undone())
        };
        let lost = deeds.into_iter().filter(|(step, _)| !is_covered(*step));
        let lost = BTreeSet::from_iter(lost.map(|(_, words)| words))
            .into_iter()
            .collect();
        Ok(Self {
            services: services.clone(),
            task,
            lists,
            lost,
            course: Course::default(),
            typed: None,
        })
    }

    /// The text of the field that was typed into.
    pub fn field(&self, typed: &Typed) -> Option<String> {
        blocking(|| self.services.host.focused_field(typed.window)).map(|field| field.value)
    }

    pub(crate) async fn prepare(
        &mut self,
        may_read: impl Fn(&str) -> bool,
    ) -> Result<ToolCall, String> {
        let (mut course, mut will_be) = (Course::default(), HashMap::new());
        for (_, list) in &self.lists {
            // After a kill, the files that the action made are known only by being there.
            let found = (!list.is_finished && !list.roots.is_empty())
                .then(|| blocking(|| compare(&list.roots, &list.changes)));
            let (mut due, faults) = (Vec::new(), course.faults.len());
            for change in found.flatten().as_ref().unwrap_or(&list.changes) {
                // Where the rest of a command is not known, a new file may be the only copy of an old one.
                if !list.is_whole && change.before.is_none() {
                    continue;
                }
                let name = || change.thing.in_words(&self.services);
                let now = match (will_be.get(&change.thing), change.thing.reader()) {
                    (Some(value), _) => Ok(Clone::clone(value)),
                    (None, Some(tool)) if !may_read(tool) => {
                        Err(crate::error::failed("the rules keep it from being read"))
                    }
                    (None, _) => change.thing.read(&self.services).await,
                };
                match now {
                    Err(error) => course.faults.push(format!("{}: {error}", name())),
                    Ok(now) if now == change.before => {}
                    Ok(now) => {
                        course
                            .changed
                            .extend(has_changed_since(change, list, now.as_deref()).then(name));
                        will_be.insert(change.thing.clone(), change.before.clone());
                        due.push(change.clone());
                    }
                }
            }
            course.steps.push((due, course.faults.len() == faults));
        }
        self.course = course;
        if self.course.steps.iter().all(|(due, _)| due.is_empty()) {
            return Err(self.left().map_or(
                "there is nothing left to undo in that task".into(),
                |left| format!("nothing was undone. {left}"),
            ));
        }
        Ok(self.call())
    }

    fn call(&self) -> ToolCall {
        let changed = &self.course.changed;
        let roots = self
            .lists
            .iter()
            .flat_map(|(_, list)| &list.roots)
            .map(|root| Path::new(&root.path));
        // Skills are in Hushgate's own folder, which no call may name.
        let own = self
            .services
            .journal
            .state
            .canonicalize()
            .unwrap_or_default();
        let paths = BTreeSet::from_iter(
            roots
                .filter(|path| !path.starts_with(&own))
                .map(|path| path.to_string_lossy().into_owned()),
        );
        ToolCall {
            name: UNDO.into(),
            arguments: json!({ "task": self.task, "changed_since": changed.len() }),
            effects: Vec::from_iter((!changed.is_empty()).then_some(Effect::Overwrite)),
            summary: match changed.as_slice() {
                [] => "undo that".into(),
                changed => format!(
                    "undo that, and lose the later changes to {}",
                    some_of(changed)
                ),
            },
            receipt: "undid a task".into(),
            details: changed
                .iter()
                .take(MOST_PATHS)
                .map(|name| Field::new("Changed since", name))
                .collect(),
            paths: paths.into_iter().take(MOST_PATHS).collect(),
            // Nothing of the request goes anywhere.
            place: "console".into(),
            ..ToolCall::default()
        }
    }

    pub(crate) async fn perform(&mut self) -> Result<String> {
        let (mut back, mut removed) = (Vec::new(), Vec::new());
        for ((kept, _), (due, is_all)) in self
            .lists
            .iter()
            .zip(std::mem::take(&mut self.course.steps))
        {
            let faults = self.course.faults.len();
            let (gone, present): (Vec<_>, Vec<_>) =
                due.iter().partition(|change| change.before.is_none());
            for change in gone.into_iter().rev().chain(present) {
                let done = match (&change.thing, State::parse(change.before.as_deref())) {
                    (Thing::File(path), None) => {
                        blocking(|| files::remove(path.as_ref())).could_not("remove it")
                    }
                    (Thing::File(path), Some(state)) => blocking(|| {
                        files::put_back(path.as_ref(), &state, change.copy, &kept.folder)
                    })
                    .could_not("put it back"),
                    (Thing::Typing { window, .. }, _) => {
                        self.typed = change.before.clone().map(|before| Typed {
                            window: *window,
                            before,
                        });
                        continue;
                    }
                    (thing, _) => thing.write(&self.services, change.before.as_deref()).await,
                };
                let name = change.thing.in_words(&self.services);
                match done {
                    Err(error) => self.course.faults.push(format!("{name}: {error}")),
                    Ok(()) if change.before.is_some() => back.push(name),
                    Ok(()) => removed.push(name),
                }
            }
            for change in due.iter().rev() {
                if let (Thing::File(path), Some(State::Folder { mode })) =
                    (&change.thing, State::parse(change.before.as_deref()))
                {
                    // A folder that could not be made has its fault already.
                    let _ = files::seal_folder(path.as_ref(), mode);
                }
            }
            if is_all && self.course.faults.len() == faults {
                self.leave_trash(kept);
                kept.mark_undone().could_not("note that it is undone")?;
            }
        }
        let said = [("Put back", back), ("Removed", removed)]
            .into_iter()
            .filter(|(_, names)| !names.is_empty());
        let said = said.map(|(verb, names)| format!("{verb} {}.", some_of(&outermost(names))));
        Ok(Vec::from_iter(said.chain(self.left())).join(" "))
    }

    #[cfg(target_os = "macos")]
    fn leave_trash(&self, _: &Kept) {}

    #[cfg(not(target_os = "macos"))]
    fn leave_trash(&self, kept: &Kept) {
        let lists = self
            .lists
            .iter()
            .filter(|(other, list)| other.step == kept.step && list.is_whole);
        for root in lists.flat_map(|(_, list)| &list.roots).take(MOST_PATHS) {
            blocking(|| files::leave_trash(root.path.as_ref(), &kept.list()));
        }
    }

    fn left(&self) -> Option<String> {
        let lost = (!self.lost.is_empty())
            .then(|| format!("I can't take back that I {}.", self.lost.join(", and ")));
        let faults = (!self.course.faults.is_empty())
            .then(|| format!("I could not take back {}.", some_of(&self.course.faults)));
        Some(Vec::from_iter(lost.into_iter().chain(faults)).join(" "))
            .filter(|words| !words.is_empty())
    }
}

/// Whether putting it back would lose something that the action did not make.
fn has_changed_since(change: &Change, list: &List, now: Option<&str>) -> bool {
    match (&change.thing, now) {
        (_, None) => false,
        (Thing::File(_), _) if matches!(State::parse(now), Some(State::Folder { .. })) => false,
        // Text lands at the caret, so only its length says whether more has been typed.
        (Thing::Typing { .. }, Some(now)) => change
            .after
            .as_ref()
            .is_none_or(|after| now.trim().len() > after.trim().len()),
        _ => !list.is_finished || !list.is_whole || now != change.after.as_deref(),
    }
}

/// Without the files whose folder is named too.
fn outermost(names: Vec<String>) -> Vec<String> {
    let all = BTreeSet::from_iter(names);
    let is_inside = |name: &&String| {
        name.rsplit_once('/')
            .is_some_and(|(folder, _)| all.contains(folder))
    };
    all.iter()
        .filter(|name| !is_inside(name))
        .cloned()
        .collect()
}

fn some_of(names: &[String]) -> String {
    match names.split_at_checked(MOST_NAMED) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

#[async_trait]
impl Toolset for Undo {
    fn specs(&self) -> Vec<ToolSpec> {
        Vec::new()
    }

    fn look_ups(&self, _: &str, _: &Value) -> Vec<LookUp> {
        let changes = self.lists.iter().flat_map(|(_, list)| &list.changes);
        let tools = BTreeSet::from_iter(changes.filter_map(|change| change.thing.reader()));
        tools
            .into_iter()
            .map(|tool| LookUp {
                call: reading(tool),
                is_needed: false,
            })
            .collect()
    }

    async fn plan(&mut self, call: Planning<'_>) -> Result<Plan, String> {
        self.services = self.services.under(call.leave);
        let call = self.prepare(|tool| call.leave.covers(tool)).await?;
        let impact = if call.effects.is_empty() {
            Impact::Undoable
        } else {
            Impact::Effects(call.effects.clone())
        };
        Ok(Plan::tool(call, impact))
    }

    /// The gate plans last just before it permits, so the course is the one that was judged.
    async fn run(&mut self, permit: Permit, _: &mut Masker<'_>) -> Result<Output, Failure> {
        let failed = |error: &dyn std::error::Error| Failure::Failed(error.to_string());
        permit.spend().map_err(|error| failed(&error))?;
        self.perform()
            .await
            .map(Output::by_anyone)
            .map_err(|error| failed(&error))
    }
}

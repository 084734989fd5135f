//! Each action's sealed list of changes, beside the copies of its files.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use hushgate_audit::{Kept, Keys, private};
use hushgate_gateway::{Approved, Permit, WindowId};
use hushgate_policy::{Action, Changes, Role};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::files::{self, Copy, Root};
use super::thing::Thing;
use crate::error::{Attempt, Result, failed};

const VERSION: u32 = 1;
const KEEP: &str = "keep what this would change, so nothing was done";

/// A task's id, and which of its intents.
pub(crate) type Step = (String, u32);

/// Where one user's changes are kept.
#[derive(Clone)]
pub struct Journal {
    pub(crate) state: PathBuf,
    pub(crate) keys: Keys,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct List {
    version: u32,
    /// Whether these are all of the action's changes.
    pub(crate) is_whole: bool,
    /// Whether each change has its `after`.
    pub(crate) is_finished: bool,
    pub(crate) roots: Vec<Root>,
    pub(crate) changes: Vec<Change>,
}

/// A value of `None` is a thing that is not there.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Change {
    pub(crate) thing: Thing,
    pub(crate) before: Option<String>,
    pub(crate) after: Option<String>,
    pub(crate) copy: Option<Copy>,
}

impl Change {
    pub(crate) fn from(before: Option<String>, thing: Thing) -> Self {
        Self {
            thing,
            before,
            after: None,
            copy: None,
        }
    }
}

/// What has been kept for an action that is under way.
pub struct Keeping {
    keys: Keys,
    kept: Kept,
    pub(crate) list: List,
}

pub(crate) fn step_of(approved: &Approved) -> Step {
    let (task, number) = approved.step();
    (task.to_owned(), number)
}

impl Journal {
    /// Whether all that a command changes can be kept.
    pub fn can_keep(changes: &Changes) -> bool {
        files::survey(&Root::of(changes)).is_some()
    }

    /// Keeps the files that a command changes. `None` if there are none, or too many.
    pub fn keep_files(&self, approved: &Approved, changes: &Changes) -> Result<Option<Keeping>> {
        let only_unlinks = changes.are_all && changes.targets.iter().all(|it| it.only_unlinks);
        self.keep_roots(
            &step_of(approved),
            Root::of(changes),
            only_unlinks,
            changes.are_all,
        )
    }

    /// Notes text that is about to be typed into a field, for the app's own Undo to take back.
    pub fn keep_typing(&self, permit: &Permit) -> Result<()> {
        let (step, context) = permit.step();
        let (Action::TypeText { text }, Some(field), Some(WindowId(window))) =
            (permit.action(), &context.focused, permit.aim().window)
        else {
            return Ok(());
        };
        if !matches!(
            field.role,
            Role::TextField | Role::TextArea | Role::SearchField | Role::Document
        ) {
            return Ok(());
        }
        let thing = Thing::Typing {
            window,
            app: context.app.clone().unwrap_or_default(),
            label: field.label.clone(),
        };
        let change = Change {
            after: Some(format!("{}{text}", field.value)),
            ..Change::from(Some(field.value.clone()), thing)
        };
        self.keep(&(step.0.to_owned(), step.1), vec![change])
            .map(drop)
    }

    pub(crate) fn keep(&self, step: &Step, changes: Vec<Change>) -> Result<Keeping> {
        let keeping = self.start(
            step,
            List {
                is_whole: true,
                changes,
                ..List::default()
            },
        )?;
        keeping.save().map(|()| keeping)
    }

    pub(crate) fn keep_roots(
        &self,
        step: &Step,
        roots: Vec<Root>,
        only_unlinks: bool,
        is_whole: bool,
    ) -> Result<Option<Keeping>> {
        let Some((found, bytes)) = files::survey(&roots).filter(|_| !roots.is_empty()) else {
            return Ok(None);
        };
        self.make_room(bytes)?;
        let mut keeping = self.start(
            step,
            List {
                is_whole,
                roots,
                ..List::default()
            },
        )?;
        let copied = found
            .into_iter()
            .enumerate()
            .map(|(number, (path, state))| {
                let copy = state
                    .is_file()
                    .then(|| Copy::make(&path, &keeping.kept.folder, number, only_unlinks))
                    .transpose();
                Ok(Change {
                    copy: copy.could_not(KEEP)?,
                    ..Change::from(Some(state.value()), Thing::File(path.into()))
                })
            });
        let saved = copied.collect::<Result<_>>().and_then(|changes| {
            keeping.list.changes = changes;
            keeping.save()
        });
        if saved.is_err() {
            // On a full disk, half of the copies would only keep it full.
            let _ = keeping.kept.erase();
        }
        saved.map(|()| Some(keeping))
    }

    /// A task's lists, the latest first.
    pub(crate) fn lists_of(&self, task: &str) -> Result<Vec<(Kept, List)>> {
        const READ: &str = "read what was kept";
        let pending = Kept::all(&self.state)
            .into_iter()
            .filter(|it| it.task == task && it.is_pending());
        let mut pending: Vec<_> = pending.collect();
        pending.sort_by_key(|kept| std::cmp::Reverse(kept.step));
        let open = |kept: Kept| {
            let json = self
                .keys
                .unseal(&purpose(&kept), &fs::read(kept.list()).could_not(READ)?);
            match serde_json::from_slice::<List>(&json.could_not(READ)?).could_not(READ)? {
                list if list.version == VERSION => Ok((kept, list)),
                _ => Err(failed("a newer Hushgate kept that; update this one")),
            }
        };
        pending.into_iter().map(open).collect()
    }

    fn start(&self, (task, step): &Step, list: List) -> Result<Keeping> {
        let kept = Kept::create(&self.state, task, *step).could_not(KEEP)?;
        Ok(Keeping {
            keys: self.keys.clone(),
            kept,
            list: List {
                version: VERSION,
                ..list
            },
        })
    }

    /// Erases the oldest copies until this many more bytes fit.
    fn make_room(&self, mut bytes: u64) -> Result<()> {
        for kept in Kept::all(&self.state).iter().rev() {
            let files = fs::read_dir(&kept.folder).into_iter().flatten().flatten();
            let size: u64 = files
                .filter_map(|file| Some(file.metadata().ok()?.len()))
                .sum();
            bytes += size;
            if bytes > files::MOST_BYTES && size > 0 {
                kept.erase().could_not(KEEP)?;
            }
        }
        Ok(())
    }
}

impl Keeping {
    /// Notes how the action left things. If that fails, the first list stands, and undoing asks first.
    pub fn finish(mut self) {
        if !self.list.roots.is_empty() {
            let Some(changes) = compare(&self.list.roots, &self.list.changes) else {
                return;
            };
            self.list.changes = changes;
        }
        self.list.is_finished = true;
        let unchanged: Vec<_> = self
            .list
            .changes
            .extract_if(.., |it| {
                matches!(it.thing, Thing::File(_)) && it.before == it.after
            })
            .collect();
        if self.save().is_ok() {
            for copy in unchanged.into_iter().filter_map(|change| change.copy) {
                // It goes with its folder otherwise.
                let _ = fs::remove_file(copy.path(&self.kept.folder));
            }
        }
    }

    fn save(&self) -> Result<()> {
        let json = Zeroizing::new(serde_json::to_vec(&self.list).could_not(KEEP)?);
        let sealed = self
            .keys
            .seal(&purpose(&self.kept), &json)
            .could_not(KEEP)?;
        private::replace(&self.kept.list(), &sealed).could_not(KEEP)
    }
}

fn purpose(kept: &Kept) -> String {
    format!("undo/{}/{}", kept.task, kept.step)
}

/// The changes with what is there now as their `after`, and one more for each new file. Parents come first.
pub(crate) fn compare(roots: &[Root], changes: &[Change]) -> Option<Vec<Change>> {
    let mut all = BTreeMap::new();
    for change in changes {
        if let Thing::File(path) = &change.thing {
            all.insert(PathBuf::from(path), change.clone());
        }
    }
    for (path, state) in files::scan(roots)? {
        let change = all
            .entry(path.clone())
            .or_insert_with(|| Change::from(None, Thing::File(path.into())));
        change.after = Some(state.value());
    }
    Some(all.into_values().collect())
}

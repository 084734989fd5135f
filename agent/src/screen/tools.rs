//! The screen as a set of tools for the core.

use std::time::Duration;

use anyhow::{Context as _, ensure};
use async_trait::async_trait;
use hushgate_desktop::Window;
use hushgate_gateway::masking::Masker;
use hushgate_gateway::model::{Part, ToolSpec};
use hushgate_gateway::toolset::{
    Failure, Impact, Landing, LookUp, Output, Plan, Planning, Toolset,
};
use hushgate_gateway::{Aim, Permit};
use hushgate_policy::{Action, Target, ToolCall};
use serde_json::{Value, json};

use super::landing::Spot;
use super::step::{Place, Step};
use super::{Screen, specs};

/// The program's own look. Its argument is `front` for the window's name alone, `text` or `image`.
pub(crate) const LOOK: &str = "screen_read";
const BEFORE_AIMING: Duration = Duration::from_millis(600);

/// What a direct command is, of those that the screen takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Said {
    Look,
    Step,
}

impl Said {
    pub(crate) fn of(tool: &str, arguments: &Value) -> Option<Self> {
        match tool {
            "read" | "marks" => Some(Self::Look),
            _ => Step::parse(tool, arguments).ok().map(|_| Self::Step),
        }
    }
}

#[async_trait]
impl Toolset for Screen {
    fn specs(&self) -> Vec<ToolSpec> {
        specs::on_screen()
    }

    /// A target is read as part of its action, and the gate records both.
    fn look_ups(&self, _: &str, _: &Value) -> Vec<LookUp> {
        Vec::new()
    }

    async fn plan(&mut self, call: Planning<'_>) -> Result<Plan, String> {
        if call.tool == LOOK || Said::of(call.tool, call.arguments) == Some(Said::Look) {
            return Ok(reading(LOOK, call.arguments.clone()));
        }
        let step = Step::parse(call.tool, call.arguments)?;
        let settled = self
            .settle(BEFORE_AIMING)
            .await
            .and_then(|_| self.check_app(call.arguments["in_app"].as_str()));
        let plan = settled.and_then(|()| self.aim(step, call.earlier.map(Plan::aim)));
        plan.map_err(|error| format!("{error:#}"))
    }

    async fn run(&mut self, permit: Permit, masker: &mut Masker<'_>) -> Result<Output, Failure> {
        let output = match permit.action() {
            Action::Tool(_) => self.read(permit, masker),
            _ => self.act(permit),
        };
        output.map_err(|error| Failure::Failed(format!("{error:#}")))
    }
}

impl Screen {
    /// A routine's step is for the app that it was recorded in.
    fn check_app(&self, wanted: Option<&str>) -> anyhow::Result<()> {
        let Some(wanted) = wanted else { return Ok(()) };
        let front = self.desktop.subject()?.context("no window is open")?.app;
        ensure!(front == wanted, "{front} is in front, and not {wanted}");
        Ok(())
    }

    /// Works out which window and which points a step is for. A second look keeps those of the first.
    fn aim(&mut self, step: Step, earlier: Option<&Aim>) -> anyhow::Result<Plan> {
        if !matches!(
            step,
            Step::Click {
                place: Place::Number(_),
                ..
            }
        ) {
            self.hide_marks()?;
        }
        let window = match &step {
            Step::OpenApp(name) => {
                let name = self
                    .desktop
                    .find_app(name)
                    .with_context(|| format!("no app is called \"{name}\""))?;
                return Ok(Plan::unseen(Action::OpenApp { name }));
            }
            Step::OpenUrl(url) => return Ok(Plan::unseen(Action::OpenUrl { url: url.clone() })),
            Step::ListWindows => return Ok(reading("list_windows", json!("windows"))),
            Step::SwitchWindow(number) => {
                let listed = if self.listed.is_empty() {
                    &self.told
                } else {
                    &self.listed
                };
                let id = listed
                    .get(number.wrapping_sub(1))
                    .context("no window has that number; list the windows")?;
                return self.switch_to(|window| window.id == *id, "that window has closed");
            }
            Step::SwitchTo(Some(name)) => {
                if let Some(name) = self.desktop.find_app(name) {
                    return Ok(Plan::unseen(Action::OpenApp { name }));
                }
                let is_it = |window: &Window| {
                    format!("{} {}", window.title, window.app)
                        .to_lowercase()
                        .contains(&name.to_lowercase())
                };
                return self.switch_to(is_it, &format!("no app or window is called \"{name}\""));
            }
            Step::SwitchTo(None) => {
                let front = earlier
                    .and_then(|aim| aim.window)
                    .ok_or(self.desktop.subject()?.map(|it| it.id));
                return self.switch_to(
                    |window| {
                        front.map_or_else(
                            |front| Some(window.id) != front,
                            |chosen| window.id == chosen,
                        )
                    },
                    "no other window is open",
                );
            }
            _ => self
                .aimed_at
                .clone()
                .filter(|_| earlier.is_some())
                .or_else(|| self.view.as_ref()?.window.clone()),
        };
        let window =
            window.map_or_else(|| self.desktop.subject()?.context("no window is open"), Ok)?;
        self.aimed_at = Some(window.clone());
        let mut spots = |places: &[Place]| match earlier {
            Some(aim) => Ok(aim.at.into_iter().chain(aim.to).map(Spot::again).collect()),
            None => places
                .iter()
                .map(|place| self.spot(&window, place))
                .collect::<anyhow::Result<Vec<_>>>(),
        };
        let action = match step {
            Step::Click {
                place,
                button,
                count,
            } => {
                let spots = spots(&[place])?;
                return self.land(&window, &spots, |[target, _]| Action::Click {
                    target,
                    button,
                    count,
                });
            }
            Step::Drag { from, to } => {
                let spots = spots(&[from, to])?;
                return self.land(&window, &spots, |[target, to]| Action::Drag { target, to });
            }
            Step::Key(keys) => Action::Key { keys },
            Step::Scroll(direction) => Action::Scroll { direction },
            Step::Arrange(how) => Action::Arrange { how },
            Step::Edit(edit) => {
                let window = self.bring_forward(&window)?;
                self.editor.action(&edit, &self.desktop, &window)?
            }
            Step::Type(text) => {
                ensure!(
                    !self.has_just_typed(&text),
                    "you have just typed this same text, and it is there"
                );
                Action::TypeText { text }
            }
            Step::OpenApp(_)
            | Step::OpenUrl(_)
            | Step::ListWindows
            | Step::SwitchWindow(_)
            | Step::SwitchTo(_) => {
                anyhow::bail!("that is no input")
            }
        };
        self.land(&window, &[], |_| action)
    }

    fn spot(&mut self, window: &Window, place: &Place) -> anyhow::Result<Spot> {
        let view = self
            .view
            .as_ref()
            .context("there is no view to point at yet; call use_screen first");
        match place {
            Place::Named(name) => match view.ok().and_then(|view| view.cell(name)) {
                Some(cell) => Ok(cell),
                None => self.find(window, name),
            },
            Place::Exactly(role, label) => self.find_exactly(window, *role, label),
            Place::Number(number) => {
                let spot = self.numbered(window, *number)?;
                self.hide_marks()?;
                ensure!(
                    spot.is_some() || *number > 0,
                    "say what to click, or show the grid first"
                );
                spot.map_or_else(|| self.find(window, &number.to_string()), Ok)
            }
            Place::Mark(number) => view?.mark(*number),
            Place::Grid { x, y } => view?.grid(*x, *y),
        }
    }

    /// Where a mark or a point of the latest view is.
    pub(crate) fn point_of(&self, place: &Place) -> Option<hushgate_gateway::Point> {
        let view = self.view.as_ref()?;
        let spot = match place {
            Place::Named(name) => view.cell(name),
            Place::Exactly(..) | Place::Number(_) => None,
            Place::Mark(number) => view.mark(*number).ok(),
            Place::Grid { x, y } => view.grid(*x, *y).ok(),
        };
        spot.map(|spot| spot.point)
    }

    /// The gate judges this as opening the window's app.
    fn switch_to(&self, is_it: impl Fn(&Window) -> bool, otherwise: &str) -> anyhow::Result<Plan> {
        let mut windows = self.desktop.windows()?.into_iter();
        let window = windows
            .find(|it| it.is_an_apps() && !it.own && is_it(it))
            .with_context(|| otherwise.to_owned())?;
        let landing = Landing {
            context: Default::default(),
            aim: Aim {
                window: Some(window.id),
                ..Aim::default()
            },
            clipboard: None,
            own_window: window.own,
        };
        Ok(Plan::input(Action::OpenApp { name: window.app }, landing))
    }

    /// A model may put the same text into a second field, but not twice into one.
    fn has_just_typed(&self, text: &str) -> bool {
        let (Some(view), Some((typed, was_last))) = (&self.view, &self.last_typed) else {
            return false;
        };
        let focused = view.reading.context.focused.as_ref();
        text == typed && (*was_last || focused.is_some_and(|field| field.value.ends_with(text)))
    }

    fn read(&mut self, permit: Permit, masker: &mut Masker) -> anyhow::Result<Output> {
        let approved = permit.spend()?;
        let Action::Tool(call) = approved.action() else {
            anyhow::bail!("the permit is not for a look");
        };
        let told = |words: String| {
            Ok(Output {
                progress: Some(words),
                ..Output::default()
            })
        };
        match (
            call.arguments["show"].as_str(),
            call.arguments["square"].as_u64(),
        ) {
            (Some("grid"), square) => {
                return self.show_grid(square.map(|it| it as usize)).and_then(|()| {
                    told("Say a square's number to narrow it, or click and its number.".into())
                });
            }
            _ => self.hide_marks()?,
        }
        match call.arguments["show"].as_str() {
            Some("numbers") => {
                return told(format!("{} things have numbers.", self.show_numbers()?));
            }
            Some(_) => return told("The marks are hidden.".into()),
            // Withheld, the words reach the user letter for letter, and no later model reads them.
            None if call.arguments.is_object() => {
                return Ok(Output {
                    is_withheld: true,
                    ..self.read_aloud(&call.arguments)?
                });
            }
            None => {}
        }
        let view = match call.arguments.as_str() {
            Some("front") => vec![Part::Text(self.describe_front(masker)?)],
            Some("windows") => vec![Part::Text(self.describe_windows(masker)?)],
            kind => {
                let (text, image) = self.look(masker, kind != Some("image"))?;
                image
                    .map(Part::Image)
                    .into_iter()
                    .chain([Part::Text(text)])
                    .collect()
            }
        };
        Ok(Output {
            view,
            ..Output::default()
        })
    }

    fn act(&mut self, permit: Permit) -> anyhow::Result<Output> {
        let (progress, point) = (describe(permit.action()), permit.aim().at);
        let typed = match permit.action() {
            Action::TypeText { text } => Some((text.clone(), true)),
            _ => self.last_typed.clone().map(|(text, _)| (text, false)),
        };
        // Only to see later whether anything changed. Input works without leave to capture.
        let is_seen_to = matches!(permit.action(), Action::Select { .. });
        let before = self
            .desktop
            .capture(self.desktop.subject()?.as_ref())
            .ok()
            .filter(|_| !is_seen_to);
        if let Action::TypeText { text } = permit.action() {
            self.editor.note_typing(text);
        }
        if let Some(Err(error)) = self
            .journal
            .as_ref()
            .map(|journal| journal.keep_typing(&permit))
        {
            tracing::warn!("this typing can't be undone: {error}");
        }
        self.desktop.perform(permit)?;
        (self.unsettled, self.last_typed, self.last_click) =
            (before, typed, point.or(self.last_click));
        Ok(Output {
            progress: Some(progress),
            ..Output::default()
        })
    }
}

fn reading(name: &str, arguments: Value) -> Plan {
    let call = ToolCall {
        name: name.into(),
        arguments,
        summary: "look at the screen".into(),
        place: "screen".into(),
        ..ToolCall::default()
    };
    Plan::tool(call, Impact::ReadOnly)
}

/// What was done, for the user.
fn describe(action: &Action) -> String {
    let name = |target: &Option<Target>| match target {
        Some(target) if !target.label.is_empty() => format!("\"{}\"", target.label),
        _ => "an unnamed control".to_owned(),
    };
    match action {
        Action::Click { target, .. } => format!("Clicked {}.", name(target)),
        Action::Drag { target, to } => format!("Dragged {} to {}.", name(target), name(to)),
        // The text may be a password.
        Action::TypeText { text } => format!("Typed {} characters.", text.chars().count()),
        Action::Key { keys } => format!("Pressed {keys}."),
        Action::Scroll { .. } => "Scrolled.".to_owned(),
        Action::Select { start, end } if start == end => "Moved the caret.".to_owned(),
        Action::Select { .. } => "Selected it.".to_owned(),
        Action::Arrange {
            how: hushgate_policy::Arrangement::Close,
        } => "Asked the window to close.".to_owned(),
        Action::Arrange { .. } => "Arranged the window.".to_owned(),
        Action::OpenApp { name } => format!("Opened {name}."),
        Action::OpenUrl { url } => format!("Opened {url}"),
        other => format!("Ran {}.", other.name()),
    }
}

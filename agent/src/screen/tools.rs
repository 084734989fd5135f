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
        if call.tool == LOOK {
            return Ok(reading(LOOK, call.arguments.clone()));
        }
        let step = Step::parse(call.tool, call.arguments)?;
        let settled = self.settle(BEFORE_AIMING).await;
        let plan = settled.and_then(|_| self.aim(step, call.earlier.map(Plan::aim)));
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
    /// Works out which window and which points a step is for. A second look keeps those of the first.
    fn aim(&mut self, step: Step, earlier: Option<&Aim>) -> anyhow::Result<Plan> {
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
            Step::SwitchWindow(number) => return self.switch_to(*number),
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
            Step::Type(text) => {
                ensure!(
                    !self.has_just_typed(&text),
                    "you have just typed this same text, and it is there"
                );
                Action::TypeText { text }
            }
            Step::OpenApp(_) | Step::OpenUrl(_) | Step::ListWindows | Step::SwitchWindow(_) => {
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
            Place::Mark(number) => view?.mark(*number),
            Place::Grid { x, y } => view?.grid(*x, *y),
        }
    }

    /// Where a mark or a point of the latest view is.
    pub(crate) fn point_of(&self, place: &Place) -> Option<hushgate_gateway::Point> {
        let view = self.view.as_ref()?;
        let spot = match place {
            Place::Named(name) => view.cell(name),
            Place::Mark(number) => view.mark(*number).ok(),
            Place::Grid { x, y } => view.grid(*x, *y).ok(),
        };
        spot.map(|spot| spot.point)
    }

    /// The gate judges this as opening the window's app.
    fn switch_to(&self, number: usize) -> anyhow::Result<Plan> {
        let id = self
            .listed
            .get(number.wrapping_sub(1))
            .context("no window has that number; call list_windows")?;
        let mut windows = self.desktop.windows()?.into_iter();
        let window = windows
            .find(|it| it.id == *id)
            .context("that window has closed")?;
        let landing = Landing {
            context: Default::default(),
            aim: Aim {
                window: Some(*id),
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
        let before = self.desktop.capture(self.desktop.subject()?.as_ref()).ok();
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
        Action::OpenApp { name } => format!("Opened {name}."),
        Action::OpenUrl { url } => format!("Opened {url}"),
        other => format!("Ran {}.", other.name()),
    }
}

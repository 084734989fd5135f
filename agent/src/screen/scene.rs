//! Tells the gate what an input would really land on. None of it comes from the model.

use anyhow::{Context as _, bail, ensure};
use async_trait::async_trait;
use hushgate_desktop::{Area, Element, GridPoint, Window};
use hushgate_gateway::{Observation, Point, Scene};
use hushgate_policy::{Action, Button, Role, Target};

use super::view::belongs_to;
use super::{Screen, View};

/// A point that was chosen, and the control that was there when it was.
#[derive(Clone)]
pub(crate) struct Spot {
    pub(crate) point: Point,
    meant: Option<(Target, Area)>,
}

impl Spot {
    pub(super) fn on(element: &Element) -> Self {
        Self {
            point: element.area.center(),
            meant: element
                .is_control()
                .then(|| (element.target(), element.area)),
        }
    }

    /// Whether another control has moved under the point. One inside the meant control has not.
    fn is_taken_by(&self, found: &Element) -> bool {
        self.meant.as_ref().is_some_and(|(target, area)| {
            let is_inside = found.area != *area && area.intersect(found.area) == Some(found.area);
            found.is_control() && found.target() != *target && !is_inside
        })
    }
}

impl View {
    pub(crate) fn mark(&self, number: u32) -> anyhow::Result<Spot> {
        let mark = self.marks.get((number as usize).wrapping_sub(1));
        mark.map(Spot::on)
            .with_context(|| format!("the latest view has no mark {number}"))
    }

    /// A sheet's cell, by a name such as B2.
    pub(crate) fn cell(&self, name: &str) -> Option<Spot> {
        let cell = self
            .reading
            .sheets
            .iter()
            .find_map(|sheet| sheet.cell(name))?;
        Some(Spot::on(&Element::text(cell.area)))
    }

    pub(crate) fn grid(&self, x: u16, y: u16) -> anyhow::Result<Spot> {
        let on_grid = GridPoint::new(x, y)?;
        Ok(Spot {
            point: self.capture.point_of(on_grid),
            meant: None,
        })
    }
}

pub(crate) enum Input {
    Click {
        at: Spot,
        button: Button,
        count: u8,
    },
    Drag {
        from: Spot,
        to: Spot,
    },
    /// Typing, a key or a scroll, which need no target.
    Ready(Action),
}

pub(crate) struct InputScene<'a> {
    screen: &'a mut Screen,
    window: Window,
    input: Input,
    observed: bool,
}

impl<'a> InputScene<'a> {
    pub(crate) fn new(screen: &'a mut Screen, window: Window, input: Input) -> Self {
        Self {
            screen,
            window,
            input,
            observed: false,
        }
    }

    fn read(&mut self) -> anyhow::Result<Observation> {
        let window = self.screen.bring_forward(&self.window)?;
        // After the first look, it is the gate that compares.
        let first = !std::mem::replace(&mut self.observed, true);
        let mut under = |spot: &Spot| self.screen.under(spot, &window, first);
        let (action, hits) = match &self.input {
            Input::Ready(action) => (action.clone(), Vec::new()),
            Input::Click { at, button, count } => {
                let (hit, target) = under(at)?;
                let (button, count) = (*button, *count);
                (
                    Action::Click {
                        target,
                        button,
                        count,
                    },
                    vec![(at.point, hit)],
                )
            }
            Input::Drag { from, to: end } => {
                let ((first_hit, target), (last_hit, to)) = (under(from)?, under(end)?);
                (
                    Action::Drag { target, to },
                    vec![(from.point, first_hit), (end.point, last_hit)],
                )
            }
        };
        let could_paste = matches!(action, Action::Key { .. } | Action::Click { .. });
        let mut seen = Observation::of(action);
        // A click may land in the window's open menu, or in the Dock.
        let landing = hits.first().map_or(&window, |(_, hit)| hit);
        let survey = self.screen.desktop.survey(landing)?;
        let may_act_on_items = could_paste && survey.context.selection.is_empty();
        seen.context = survey.context.clone();
        if may_act_on_items {
            seen.context.selection = self.screen.drawn_selection(&window, &survey)?;
        }
        seen.own_window = window.own || hits.iter().any(|(_, hit)| hit.own);
        seen.clipboard = could_paste
            .then(|| self.screen.desktop.clipboard())
            .flatten();
        seen.aim.window = Some(landing.id);
        seen.aim.at = hits.first().map(|(point, _)| *point);
        seen.aim.to = hits.get(1).map(|(point, _)| *point);
        Ok(seen)
    }
}

#[async_trait]
impl Scene for InputScene<'_> {
    async fn observe(&mut self) -> Result<Observation, String> {
        self.read().map_err(|error| format!("{error:#}"))
    }
}

/// Bringing a window forward, which the gate judges as opening its app.
pub(crate) struct RaiseScene(pub(crate) Window);

#[async_trait]
impl Scene for RaiseScene {
    async fn observe(&mut self) -> Result<Observation, String> {
        let name = self.0.app.clone();
        let mut seen = Observation::of(Action::OpenApp { name });
        (seen.aim.window, seen.own_window) = (Some(self.0.id), self.0.own);
        Ok(seen)
    }
}

impl Screen {
    /// The window and the target under a spot: by the accessibility tree, or else by OCR.
    fn under(
        &mut self,
        spot: &Spot,
        front: &Window,
        first: bool,
    ) -> anyhow::Result<(Window, Option<Target>)> {
        let Some((hit, element)) = self.desktop.element_at(spot.point)? else {
            bail!("there is no window at that point");
        };
        if hit.own {
            return Ok((hit, None));
        }
        // The rules would be applied to the wrong app.
        ensure!(
            hit.chrome || belongs_to(&hit, front),
            "that point is in another window; open its app first"
        );
        if let Some(list) = element
            .as_ref()
            .filter(|element| element.role == Role::List)
            && let Some(name) = self.drawn_item(&hit, list.area, spot.point)?
        {
            return Ok((hit, Some(Target::new(Role::Row, name))));
        }
        if let Some(element) = element.filter(|e| e.is_control() || !e.label.is_empty()) {
            ensure!(
                !(first && spot.is_taken_by(&element)),
                "the screen changed, and another control is there now"
            );
            return Ok((hit, Some(element.target())));
        }
        let mut lines = self.read_pixels(&hit)?.into_iter();
        let line = lines.find(|(_, area)| area.contains(spot.point));
        Ok((hit, line.map(|(text, _)| Target::new(Role::Text, text))))
    }
}

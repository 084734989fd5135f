//! Tells the gate what an input would really land on. None of it comes from the model.

use anyhow::{Context as _, bail, ensure};
use hushgate_desktop::{Area, Element, GridPoint, Window};
use hushgate_gateway::toolset::{Landing, Plan};
use hushgate_gateway::{Aim, Point};
use hushgate_policy::{Action, Role, Target};

use super::Screen;
use super::view::View;

/// A point that was chosen, and the control that was there when it was.
#[derive(Clone)]
pub(crate) struct Spot {
    pub(crate) point: Point,
    meant: Option<(Target, Area)>,
}

impl Spot {
    /// A point that the gate has judged. From here on it is the gate that compares.
    pub(super) fn again(point: Point) -> Self {
        Self { point, meant: None }
    }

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

impl Screen {
    /// The plan for input to a window. `action` is given what lies under each of the spots.
    pub(super) fn land(
        &mut self,
        window: &Window,
        spots: &[Spot],
        action: impl FnOnce([Option<Target>; 2]) -> Action,
    ) -> anyhow::Result<Plan> {
        let window = self.bring_forward(window)?;
        let (mut hits, mut targets) = (Vec::new(), [None, None]);
        for (spot, target) in spots.iter().zip(&mut targets) {
            let hit;
            (hit, *target) = self.under(spot, &window)?;
            hits.push(hit);
        }
        let action = action(targets);
        let could_paste = matches!(action, Action::Key { .. } | Action::Click { .. });
        // A click may land in the window's open menu, or in the Dock.
        let landing = hits.first().unwrap_or(&window);
        let survey = self.desktop.survey(landing)?;
        let mut context = survey.context.clone();
        if could_paste && context.selection.is_empty() {
            context.selection = self.drawn_selection(&window, &survey)?;
        }
        if let Action::Key { keys } = action {
            context.menu_item = self.desktop.menu_item(&window, keys)?;
        }
        if let Some(name) = context.to_launch(&action) {
            context.launches_app = Some(self.desktop.find_app(&name).is_some());
        }
        let [at, to] = [0, 1].map(|index| spots.get(index).map(|spot| spot.point));
        let landing = Landing {
            context,
            aim: Aim {
                window: Some(landing.id),
                at,
                to,
            },
            clipboard: could_paste.then(|| self.desktop.clipboard()).flatten(),
            own_window: window.own || hits.iter().any(|hit| hit.own),
        };
        Ok(Plan::input(action, landing))
    }

    /// The window and the target under a spot: by the accessibility tree, or else by OCR.
    fn under(&mut self, spot: &Spot, front: &Window) -> anyhow::Result<(Window, Option<Target>)> {
        let Some((hit, element)) = self.desktop.element_at(spot.point)? else {
            bail!("there is no window at that point");
        };
        if hit.own {
            return Ok((hit, None));
        }
        // The rules would be applied to the wrong app.
        ensure!(
            hit.is_chrome() || hit.belongs_to(front),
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
                !spot.is_taken_by(&element),
                "the screen changed, and another control is there now"
            );
            return Ok((hit, Some(element.target())));
        }
        let mut lines = self.read_pixels(&hit)?.into_iter();
        let line = lines.find(|(_, area)| area.contains(spot.point));
        Ok((hit, line.map(|(text, _)| Target::new(Role::Text, text))))
    }
}

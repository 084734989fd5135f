//! Lists whose items an app draws and does not name, such as a file manager's icons.

use std::collections::HashMap;

use hushgate_desktop::{Area, Capture, Survey, Window};
use hushgate_gateway::Point;

use super::Screen;

/// How far above its name an item's icon reaches, in points.
const ICON: f64 = 64.0;
/// A name whose background differs from the list's by this much in a channel is highlighted.
const HIGHLIGHT: u8 = 30;

/// The lines of each name, which wraps centred under its icon.
pub(super) fn names<T>(lines: Vec<(T, Area)>) -> Vec<(Vec<T>, Area)> {
    let mut names: Vec<(Vec<T>, Area)> = Vec::new();
    for (text, area) in lines {
        let goes_on = |above: &Area| {
            (above.center().x - area.center().x).abs() < 5.0
                && (-2.0..area.height.max(9.0)).contains(&(area.y - above.bottom()))
        };
        match names.iter_mut().find(|(_, above)| goes_on(above)) {
            Some((texts, above)) => {
                texts.push(text);
                *above = above.union(area);
            }
            None => names.push((vec![text], area)),
        }
    }
    names
}

impl Screen {
    /// The name of the item at a point of such a list.
    pub(super) fn drawn_item(
        &mut self,
        window: &Window,
        list: Area,
        point: Point,
    ) -> anyhow::Result<Option<String>> {
        let is_at = |name: &Area| {
            let icon = Area::new(name.center().x - ICON / 2.0, name.y - ICON, ICON, ICON);
            name.contains(point) || icon.contains(point)
        };
        let mut items = self.drawn_items(window, list)?.into_iter();
        Ok(items.find(|(_, area)| is_at(area)).map(|(name, _)| name))
    }

    /// What is selected in such a list: by the status bar, which is exact, or else by highlights.
    pub(super) fn drawn_selection(
        &mut self,
        window: &Window,
        survey: &Survey,
    ) -> anyhow::Result<Vec<String>> {
        let Some(list) = survey.unlisted else {
            return Ok(Vec::new());
        };
        let status = &survey.status;
        let quoted = status
            .strip_prefix(['"', '“'])
            .and_then(|rest| rest.rsplit_once(['"', '”']));
        if let Some((name, _)) = quoted {
            return Ok(vec![name.to_owned()]);
        }
        let capture = self.desktop.capture(Some(window))?;
        let plain = background(&capture, list);
        let mut items = self.drawn_items(window, list)?;
        items.retain(|(_, area)| {
            let mut channels = background(&capture, *area).into_iter().zip(plain);
            channels.any(|(own, plain)| own.abs_diff(plain) > HIGHLIGHT)
        });
        // A menu or the list's edge may hide some, and naming a few of many would mislead.
        let count = items.len().to_string();
        let agrees = status
            .split(|c: char| !c.is_ascii_digit())
            .find(|it| !it.is_empty())
            == Some(&count);
        Ok(match items.is_empty() || agrees {
            true => items.into_iter().map(|(name, _)| name).collect(),
            false => Vec::from_iter(Some(status.clone()).filter(|it| !it.is_empty())),
        })
    }

    fn drawn_items(&mut self, window: &Window, list: Area) -> anyhow::Result<Vec<(String, Area)>> {
        let windows = self.desktop.windows()?;
        let is_covered = |point| {
            windows
                .iter()
                .any(|it| it.is_popup() && it.area.contains(point))
        };
        let mut lines = self.read_pixels(window)?;
        lines.retain(|(_, area)| list.contains(area.center()) && !is_covered(area.center()));
        Ok(names(lines)
            .into_iter()
            .map(|(lines, area)| (lines.join(" "), area))
            .collect())
    }
}

/// The commonest colour.
fn background(capture: &Capture, area: Area) -> [u8; 4] {
    const SAMPLES_A_SIDE: u32 = 24;
    let mut counts = HashMap::<[u8; 4], u32>::new();
    if let Some(pixels) = capture.pixels_of(area) {
        for sample in 0..SAMPLES_A_SIDE.pow(2) {
            let x = pixels.x + pixels.width * (sample % SAMPLES_A_SIDE) / SAMPLES_A_SIDE;
            let y = pixels.y + pixels.height * (sample / SAMPLES_A_SIDE) / SAMPLES_A_SIDE;
            let colour = capture.image.get_pixel_checked(x, y).map(|it| it.0);
            *counts.entry(colour.unwrap_or_default()).or_default() += 1;
        }
    }
    let commonest = counts
        .into_iter()
        .max_by_key(|(colour, count)| (*count, *colour));
    commonest.unwrap_or_default().0
}

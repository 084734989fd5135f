//! One look at the screen, masked for a model.
//!
//! Only the front window and its own menus are shown. Every other window is blanked, which sends
//! less, and makes it true that each value in a view was seen in the front app.

use anyhow::bail;
use hushgate_desktop::{Area, Capture, Element, PixelArea, Reading, Window};
use hushgate_gateway::Point;
use hushgate_gateway::model::Part;
use hushgate_policy::{Policy, Role};
use hushgate_vault::pixels::{self, Frame, MaskedImage, PixelRect, ShownText};
use hushgate_vault::{Masked, Vault};

use super::{Screen, describe, origin};

/// More marks than this hide the picture that they are drawn on.
const MOST_MARKS: usize = 150;
/// A tree with fewer controls than this is a bare window frame, as in an app that exposes none.
const FEWEST_CONTROLS: usize = 4;

/// What to show, and how.
pub(crate) struct Looking<'a> {
    pub(crate) policy: &'a Policy,
    pub(crate) text_only: bool,
    pub(crate) last_click: Option<Point>,
}

pub(crate) struct View {
    pub(crate) window: Option<Window>,
    pub(crate) capture: Capture,
    /// Mark number `n` is item `n - 1`.
    pub(super) marks: Vec<Element>,
    pub(crate) reading: Reading,
    pub(crate) text: Masked,
    pub(crate) image: Option<MaskedImage>,
}

impl View {
    /// The image goes first, as Nova's guide advises for locating things.
    pub(crate) fn parts(&self) -> Vec<Part> {
        let image = self.image.clone().map(Part::Image);
        image
            .into_iter()
            .chain([Part::Text(self.text.clone())])
            .collect()
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = String> {
        let links = self.marks.iter().filter_map(|mark| mark.url.clone());
        links.chain(self.reading.context.url.clone())
    }
}

/// The unmasked facts of one moment.
pub(super) struct Glimpse {
    pub(super) window: Option<Window>,
    pub(super) capture: Capture,
    pub(super) reading: Reading,
    withheld: bool,
    hidden: Vec<Area>,
}

impl Screen {
    pub(crate) fn look(&mut self, vault: &mut Vault, how: &Looking) -> anyhow::Result<View> {
        let glimpse = self.glimpse(how.policy)?;
        let frame = glimpse.frame();
        let Glimpse {
            window,
            capture,
            reading,
            withheld,
            ..
        } = glimpse;
        let origin = origin(&reading.context);
        let redacted = vault.redact(&mut self.ocr, &frame, &origin)?;

        let mut marks: Vec<_> = reading
            .elements
            .iter()
            .filter(|e| e.is_control())
            .cloned()
            .collect();
        marks.truncate(MOST_MARKS);
        let mut labels = describe::controls(vault, &marks, &origin)?;
        // Text gets marks too where nothing else could point at it.
        let mark_text = how.text_only || marks.len() < FEWEST_CONTROLS || !reading.complete;
        let mut texts = Vec::new();
        for (text, rect) in redacted.lines() {
            let area = capture.area_of(from_rect(*rect));
            let is_listed = marks.iter().zip(&labels).any(|(mark, label)| {
                mark.area.contains(area.center()) && label.as_str().contains(text.as_str())
            });
            if is_listed {
                continue;
            }
            if mark_text && marks.len() < MOST_MARKS {
                marks.push(Element::text(area));
                labels.push(describe::text_mark(text));
            } else {
                texts.push(text);
            }
        }

        let front = describe::front(vault, &reading.context, withheld)?;
        let text = describe::view(&front, &labels, &texts, &vault.links());
        let numbered = (1..).zip(&marks).filter_map(|(number, mark)| {
            let rect = to_rect(capture.pixels_of(mark.area)?);
            Some(pixels::Mark { number, rect })
        });
        let numbered: Vec<_> = numbered.collect();
        let clicked = how.last_click.and_then(|point| capture.pixel_of(point));
        let clicked = clicked.map(|pixel| (pixel.x, pixel.y));
        let image = (!how.text_only).then(|| redacted.for_model(&numbered, clicked));
        Ok(View {
            image: image.transpose()?,
            window,
            capture,
            marks,
            reading,
            text,
        })
    }

    /// Reads and captures the subject window, again if windows moved in between: the blanks must
    /// fit the pixels.
    pub(super) fn glimpse(&self, policy: &Policy) -> anyhow::Result<Glimpse> {
        for _ in 0..5 {
            let subject = self.subject()?.filter(|window| !window.own);
            let window = subject.map(|w| self.bring_forward(&w)).transpose()?;
            let windows = self.desktop.windows()?;
            let mut reading = match &window {
                Some(window) => self.desktop.read(window)?,
                None => Reading::default(),
            };
            let capture = self.desktop.capture(window.as_ref())?;
            if self.desktop.windows()? != windows {
                continue;
            }
            let withheld = policy.never_capture(&reading.context);
            let hidden = hidden_areas(&windows, window.as_ref().filter(|_| !withheld));
            let visible =
                |area: Area| !withheld && !hidden.iter().any(|h| h.contains(area.center()));
            reading.elements.retain(|element| visible(element.area));
            reading.texts.retain(|line| visible(line.area));
            return Ok(Glimpse {
                window,
                capture,
                reading,
                withheld,
                hidden,
            });
        }
        bail!("the windows keep changing, so the screen can't be masked reliably")
    }
}

impl Glimpse {
    pub(super) fn frame(&self) -> Frame {
        let rect = |area: Area| self.capture.pixels_of(area).map(to_rect);
        let secure = self
            .reading
            .elements
            .iter()
            .filter(|e| e.role == Role::SecureField);
        let texts = self.reading.texts.iter().filter_map(|line| {
            Some(ShownText {
                rect: rect(line.area)?,
                text: line.text.clone(),
                label: line.label.clone(),
            })
        });
        let mut frame = Frame::new(self.capture.image.clone());
        frame.scale = self.capture.scale;
        frame.texts = texts.collect();
        frame.secure = secure.filter_map(|field| rect(field.area)).collect();
        frame.blank = self.hidden.iter().copied().filter_map(rect).collect();
        frame
    }
}

/// The parts of the desktop that show any window but `shown` and its own menus.
/// `windows` run from front to back.
fn hidden_areas(windows: &[Window], shown: Option<&Window>) -> Vec<Area> {
    let (mut hidden, mut shown_above) = (Vec::new(), Vec::new());
    // The Dock and the menu bar stay, but uncover nothing: their frames can span the whole screen.
    for window in windows.iter().filter(|window| !window.chrome) {
        if shown.is_some_and(|shown| belongs_to(window, shown)) {
            shown_above.push(window.area);
        } else {
            hidden.extend(window.area.minus(&shown_above));
        }
    }
    hidden
}

pub(super) fn belongs_to(window: &Window, owner: &Window) -> bool {
    window.id == owner.id || (window.popup && window.pid.is_some() && window.pid == owner.pid)
}

fn to_rect(
    PixelArea {
        x,
        y,
        width,
        height,
    }: PixelArea,
) -> PixelRect {
    PixelRect {
        x,
        y,
        width,
        height,
    }
}

pub(super) fn from_rect(
    PixelRect {
        x,
        y,
        width,
        height,
    }: PixelRect,
) -> PixelArea {
    PixelArea {
        x,
        y,
        width,
        height,
    }
}

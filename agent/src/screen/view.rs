//! One look at the screen, masked for a model.
//!
//! Only the front window, its own menus and the bars are shown. All else is blanked, which sends
//! less, and makes it true that each value in a view was seen in the front app.

use anyhow::bail;
use hushgate_desktop::{Area, Capture, Element, Reading, Window, withheld};
use hushgate_gateway::masking::pixels::{self, Frame, MaskedImage, ShownText};
use hushgate_gateway::masking::{Masked, Masker};
use hushgate_policy::Role;

use super::describe::{self, Listed};
use super::{Screen, drawn};

/// More marks than this hide the picture that they are drawn on.
const MOST_MARKS: usize = 150;
/// A tree with fewer controls than this is a bare window frame, as in an app that exposes none.
const FEWEST_CONTROLS: usize = 4;

const UNREADABLE: &str = "[UNREADABLE]";

pub(crate) struct View {
    pub(crate) window: Option<Window>,
    pub(crate) capture: Capture,
    /// Mark number `n` is item `n - 1`.
    pub(super) marks: Vec<Element>,
    /// The line that describes each mark.
    labels: Vec<Masked>,
    pub(crate) reading: Reading,
}

impl Screen {
    /// What a mark stood for, to be read when this view has gone.
    pub(crate) fn recall(&self, number: u32) -> Masked {
        let mut text = Masked::default();
        if let Some(label) = self
            .view
            .as_ref()
            .and_then(|view| view.labels.get((number as usize).wrapping_sub(1)))
        {
            text.push_constant("That was ");
            text.push(label);
            text.push_constant("\n");
        }
        text
    }
}

/// The unmasked facts of one moment.
pub(super) struct Glimpse {
    pub(super) window: Option<Window>,
    pub(super) capture: Capture,
    pub(super) reading: Reading,
    hidden: Vec<Area>,
}

impl Screen {
    /// The view's words and, unless it is `text_only`, its image.
    pub(crate) fn look(
        &mut self,
        masker: &mut Masker,
        text_only: bool,
    ) -> anyhow::Result<(Masked, Option<MaskedImage>)> {
        let glimpse = self.glimpse()?;
        let frame = glimpse.frame();
        let Glimpse {
            window,
            capture,
            mut reading,
            ..
        } = glimpse;
        let masker = &mut masker.window(&reading.context);
        if masker.is_withheld() {
            (reading.elements, reading.sheets) = (Vec::new(), Vec::new());
        }
        // The app's exact text goes first, so that each value is known before OCR misreads it.
        let controls = reading.elements.iter().filter(|it| it.is_control());
        let mut marks: Vec<_> = controls.take(MOST_MARKS).cloned().collect();
        let mut listed = describe::controls(masker, &marks)?;
        let sheets = describe::sheets(masker, &reading.sheets)?;
        let redacted = (!self.desktop.is_a_recording())
            .then(|| masker.redact(&mut self.ocr, frame))
            .transpose()?;
        let lines = match &redacted {
            Some(redacted) => Vec::from_iter(
                redacted
                    .lines()
                    .iter()
                    .map(|(text, rect)| (text.clone(), capture.area_of(*rect))),
            ),
            None => describe::tree_lines(masker, &reading)?,
        };
        let mut lines: Vec<_> = lines.iter().map(|(text, area)| (text, *area)).collect();
        lines.retain(|(text, area)| {
            let on_it = marks
                .iter()
                .zip(&listed)
                .filter(|(mark, _)| mark.area.intersect(*area).is_some());
            !reading
                .sheets
                .iter()
                .any(|sheet| sheet.surrounds(area.center()))
                && is_news(text, *area, &on_it.collect::<Vec<_>>(), &reading)
        });
        let (items, lines): (Vec<_>, Vec<_>) = lines.into_iter().partition(|(_, area)| {
            let is_on_a_mark = marks.iter().any(|mark| mark.area.contains(area.center()));
            !is_on_a_mark
                && reading
                    .unlisted
                    .is_some_and(|list| list.contains(area.center()))
        });
        for (name, area) in drawn::names(items) {
            marks.push(Element::text(area));
            listed.push(Listed::read(Role::Row, &name));
        }
        // Text gets marks too where nothing else could point at it.
        let mark_all = text_only || marks.len() < FEWEST_CONTROLS || !reading.complete;
        let mut texts = Vec::new();
        for (text, area) in lines {
            let is_in_the_tree = reading
                .texts
                .iter()
                .any(|it| it.area.contains(area.center()));
            let is_a_word = text.as_str().matches(char::is_alphabetic).count() > 2;
            if (mark_all || (is_a_word && !is_in_the_tree)) && marks.len() < MOST_MARKS {
                marks.push(Element::text(area));
                listed.push(Listed::read(Role::Text, &[text]));
            } else {
                texts.push(text);
            }
        }

        let front = describe::front(masker, &reading.context)?;
        let text = describe::view(&front, &sheets, &listed, &texts, &masker.links());
        let numbered = (1..).zip(&marks).filter_map(|(number, mark)| {
            let rect = capture.pixels_of(mark.area)?;
            Some(pixels::Mark { number, rect })
        });
        let numbered: Vec<_> = numbered.collect();
        let clicked = self.last_click.and_then(|point| capture.pixel_of(point));
        let clicked = clicked.map(|pixel| (pixel.x, pixel.y));
        let image = redacted
            .filter(|_| !text_only)
            .map(|it| it.for_model(&numbered, clicked));
        let (image, labels) = (
            image.transpose()?,
            listed.into_iter().map(|it| it.line).collect(),
        );
        self.view = Some(View {
            window,
            capture,
            marks,
            labels,
            reading,
        });
        Ok((text, image))
    }

    /// Reads and captures the subject window, again if windows moved in between: the blanks must
    /// fit the pixels.
    pub(super) fn glimpse(&self) -> anyhow::Result<Glimpse> {
        for _ in 0..5 {
            let window = self.desktop.attend()?;
            let windows = self.desktop.windows()?;
            let mut reading = match &window {
                Some(window) => self.desktop.read(window)?,
                None => Reading::default(),
            };
            let capture = self.desktop.capture(window.as_ref())?;
            if self.desktop.windows()? != windows {
                continue;
            }
            let hidden = withheld(capture.area, &windows, window.as_ref());
            let visible = |area: Area| !hidden.iter().any(|h| h.contains(area.center()));
            reading.elements.retain(|element| visible(element.area));
            reading.texts.retain(|line| visible(line.area));
            return Ok(Glimpse {
                window,
                capture,
                reading,
                hidden,
            });
        }
        bail!("the windows keep changing, so the screen can't be masked reliably")
    }
}

impl Glimpse {
    pub(super) fn frame(&self) -> Frame {
        let rect = |area: Area| self.capture.pixels_of(area);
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
                is_name: line.is_name,
            })
        });
        let mut frame = Frame::new(self.capture.image.clone());
        frame.scale = self.capture.scale;
        frame.texts = texts.collect();
        for sheet in &self.reading.sheets {
            let cells = describe::labelled_cells(sheet).into_iter().flatten();
            frame.texts.extend(cells.filter_map(|(label, text, area)| {
                Some(ShownText {
                    rect: rect(area.filter(|_| !text.is_empty())?)?,
                    text: text.to_owned(),
                    label: Some(label.to_owned()),
                    is_name: false,
                })
            }));
        }
        frame.secure = secure.filter_map(|field| rect(field.area)).collect();
        frame.blank = self.hidden.iter().copied().filter_map(rect).collect();
        frame
    }
}

/// Whether a line says more than the marks that it lies on. OCR takes icons for letters.
fn is_news(line: &Masked, area: Area, marks: &[(&Element, &Listed)], reading: &Reading) -> bool {
    let is_small = |mark: &Element| {
        matches!(
            mark.role,
            Role::Button | Role::Switch | Role::Menu | Role::MenuItem
        )
    };
    let buttons: Vec<_> = marks
        .iter()
        .filter(|(mark, _)| is_small(mark))
        .map(|(mark, _)| mark.area)
        .collect();
    let beside_buttons: f64 = area
        .minus(&buttons)
        .iter()
        .map(|piece| piece.width * piece.height)
        .sum();
    let is_exact = reading
        .texts
        .iter()
        .any(|it| !it.is_name && it.area.intersect(area).is_some());
    let is_told = |word: &str| {
        let mut marks = marks.iter();
        marks.any(|(mark, listed)| listed.tells(word, mark.area.contains(area.center())))
    };
    let words = line
        .as_str()
        .split_whitespace()
        .filter(|word| *word != UNREADABLE);
    let words = words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let mut words = words.filter(|word| {
        word.len() > 1 || word.starts_with(char::is_numeric) || (is_exact && !word.is_empty())
    });
    (is_exact || beside_buttons > 0.4 * area.width * area.height)
        && words.any(|word| !is_told(word))
}

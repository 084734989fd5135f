//! Finds a control by the name that a person gave it.

use anyhow::bail;
use hushgate_desktop::{Area, Element, Window};
use hushgate_policy::Role;

use super::Screen;
use super::landing::Spot;
use super::marks::Marks;
use hushgate_gateway::masking::pixels::Frame;

impl Screen {
    /// The one thing in the window that has this name: a control, or else any text.
    pub(crate) fn find(&mut self, window: &Window, name: &str) -> anyhow::Result<Spot> {
        let window = self.bring_forward(window)?;
        let controls = self.desktop.controls(&window)?;
        let named = controls
            .iter()
            .map(|control| (control.role, control.label.as_str()));
        let best: Vec<_> = best_matches(name, named)
            .into_iter()
            .map(|at| controls[at].clone())
            .collect();
        if !best.is_empty() {
            return self.only(window, best, name);
        }
        let reading = self.desktop.read(&window)?;
        let mut texts: Vec<_> = reading
            .texts
            .into_iter()
            .map(|line| (line.text, line.area))
            .collect();
        if texts.is_empty() || !reading.complete {
            texts = self.read_pixels(&window)?;
        }
        let best = best_matches(
            name,
            texts.iter().map(|(text, _)| (Role::Text, text.as_str())),
        )
        .into_iter()
        .map(|at| {
            let mut element = Element::text(texts[at].1);
            element.label.clone_from(&texts[at].0);
            element
        });
        self.only(window, best.collect(), name)
    }

    /// The control that has this role and just this label.
    pub(super) fn find_exactly(
        &mut self,
        window: &Window,
        role: Role,
        label: &str,
    ) -> anyhow::Result<Spot> {
        if matches!(role, Role::Text | Role::Image | Role::Other) {
            return self.find(window, label);
        }
        let window = self.bring_forward(window)?;
        let mut controls = self.desktop.controls(&window)?;
        controls.retain(|it| it.role == role && words(&it.label) == words(label));
        self.only(window, controls, label)
    }

    /// It never guesses between equals, but numbers them for the user to choose.
    fn only(&mut self, window: Window, found: Vec<Element>, name: &str) -> anyhow::Result<Spot> {
        match found.len() {
            0 => bail!("nothing in the front window is called \"{name}\""),
            1 => Ok(Spot::on(&found[0])),
            several => {
                if self.view.is_none() {
                    self.show(Marks::Numbers(window, found))?;
                }
                bail!("{several} things in the front window are called \"{name}\"")
            }
        }
    }

    /// The window's lines of text by OCR. They are real, and stay on this machine.
    pub(super) fn read_pixels(&mut self, window: &Window) -> anyhow::Result<Vec<(String, Area)>> {
        let capture = self.desktop.capture(Some(window))?;
        let mut frame = Frame::new(capture.image.clone());
        frame.scale = capture.scale;
        let lines = self.ocr.read(&frame)?.into_iter();
        let lines = lines.map(|line| (line.text.expose().to_owned(), capture.area_of(line.rect)));
        Ok(lines
            .filter(|(_, area)| window.area.contains(area.center()))
            .collect())
    }
}

/// The indices of the best matches. "The Send button" fits a button called Send.
fn best_matches<'a>(name: &str, candidates: impl Iterator<Item = (Role, &'a str)>) -> Vec<usize> {
    let said = words(name);
    let bare = said.strip_prefix(" the").unwrap_or(&said);
    let scored: Vec<_> = candidates
        .map(|(role, label)| {
            let label = words(label);
            let short = nouns(role).iter().find_map(|noun| bare.strip_suffix(noun));
            let names = [Some(said.as_str()), Some(bare), short];
            let names = || {
                names
                    .into_iter()
                    .flatten()
                    .filter(|name| !name.trim().is_empty())
            };
            if names().any(|name| name == label) {
                // A role that the person named settles a tie.
                3 + u8::from(short.is_some())
            } else if names().any(|name| is_in(&label, name, true)) {
                2
            } else {
                u8::from(names().any(|name| is_in(&label, name, false)))
            }
        })
        .collect();
    let best = scored.iter().copied().max().filter(|best| *best > 0);
    (0..scored.len())
        .filter(|at| Some(scored[*at]) == best)
        .collect()
}

/// Whether a label has these words, other than as some groups of a longer number.
fn is_in(label: &str, name: &str, at_start: bool) -> bool {
    let (first, last) = (
        name.trim().starts_with(char::is_numeric),
        name.trim().ends_with(char::is_numeric),
    );
    label.split_once(name).is_some_and(|(before, after)| {
        let goes_on = (first && before.ends_with(char::is_numeric))
            || (last && after.starts_with(char::is_numeric));
        !goes_on && (before.is_empty() || !at_start)
    })
}

/// Lower-case words with a space on either side of each, so that matches are by whole words.
fn words(text: &str) -> String {
    let text = text.to_lowercase();
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |all, word| all + word + " ")
}

fn nouns(role: Role) -> &'static [&'static str] {
    match role {
        Role::Button => &["button ", "icon "],
        Role::Link => &["link "],
        Role::Tab => &["tab "],
        Role::Row => &["row ", "item "],
        Role::Menu | Role::MenuItem | Role::ComboBox => &["menu ", "menu item "],
        Role::Switch | Role::Checkbox | Role::Radio => &["switch ", "checkbox ", "box ", "option "],
        Role::Text => &["button ", "link ", "tab "],
        _ => &["field ", "box "],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(name: &str) -> Vec<usize> {
        let controls = [
            (Role::Button, "Reply"),
            (Role::Button, "Reply all"),
            (Role::Link, "Search"),
            (Role::SearchField, "Search"),
            (Role::Row, "Lease renewal – Tuesday"),
            (Role::Button, "Resend…"),
        ];
        best_matches(name, controls.into_iter())
    }

    #[test]
    fn takes_the_closest_name_by_whole_words() {
        assert_eq!(find("reply"), [0]);
        assert_eq!(find("the Reply All button"), [1]);
        assert_eq!(find("the search box"), [3]);
        assert_eq!(find("lease renewal"), [4]);
        assert_eq!(find("resend"), [5]);
        assert_eq!(find("send"), [0; 0]);
        let call = || [(Role::Link, "Call 415 555 0132")].into_iter();
        assert_eq!(best_matches("call 415", call()), [0; 0]);
        assert_eq!(best_matches("415-555-0132", call()), [0]);
        assert_eq!(find("the button"), [0; 0]);
    }

    #[test]
    fn equals_are_all_given() {
        assert_eq!(find("search"), [2, 3]);
    }
}

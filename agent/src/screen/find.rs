//! Finds a control by the name that a person gave it.

use anyhow::bail;
use hushgate_desktop::{Area, Element, Window};
use hushgate_policy::Role;

use super::Screen;
use super::landing::Spot;
use hushgate_gateway::masking::pixels::Frame;

impl Screen {
    /// The one thing in the window that has this name: a control, or else any text.
    pub(crate) fn find(&mut self, window: &Window, name: &str) -> anyhow::Result<Spot> {
        let window = self.bring_forward(window)?;
        let controls = self.desktop.controls(&window)?;
        let named = controls
            .iter()
            .map(|control| (control.role, control.label.as_str()));
        if let Some(index) = best_match(name, named)? {
            return Ok(Spot::on(&controls[index]));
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
        match best_match(
            name,
            texts.iter().map(|(text, _)| (Role::Text, text.as_str())),
        )? {
            Some(index) => Ok(Spot::on(&Element::text(texts[index].1))),
            None => bail!("nothing in the front window is called \"{name}\""),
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

/// The index of the only best match. "The Send button" fits a button called Send.
fn best_match<'a>(
    name: &str,
    candidates: impl Iterator<Item = (Role, &'a str)>,
) -> anyhow::Result<Option<usize>> {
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
    let Some(best) = scored.iter().copied().max().filter(|best| *best > 0) else {
        return Ok(None);
    };
    match scored.iter().filter(|score| **score == best).count() {
        1 => Ok(scored.iter().position(|score| *score == best)),
        several => bail!("{several} things in the front window are called \"{name}\""),
    }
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

    fn find(name: &str) -> anyhow::Result<Option<usize>> {
        let controls = [
            (Role::Button, "Reply"),
            (Role::Button, "Reply all"),
            (Role::Link, "Search"),
            (Role::SearchField, "Search"),
            (Role::Row, "Lease renewal – Tuesday"),
            (Role::Button, "Resend…"),
        ];
        best_match(name, controls.into_iter())
    }

    #[test]
    fn takes_the_closest_name_by_whole_words() {
        assert_eq!(find("reply").unwrap(), Some(0));
        assert_eq!(find("the Reply All button").unwrap(), Some(1));
        assert_eq!(find("the search box").unwrap(), Some(3));
        assert_eq!(find("lease renewal").unwrap(), Some(4));
        assert_eq!(find("resend").unwrap(), Some(5));
        assert_eq!(find("send").unwrap(), None);
        let call = || [(Role::Link, "Call 415 555 0132")].into_iter();
        assert_eq!(best_match("call 415", call()).unwrap(), None);
        assert_eq!(best_match("415-555-0132", call()).unwrap(), Some(0));
        assert_eq!(find("the button").unwrap(), None);
    }

    #[test]
    fn never_guesses_between_equals() {
        assert!(
            find("search")
                .unwrap_err()
                .to_string()
                .starts_with("2 things")
        );
    }
}

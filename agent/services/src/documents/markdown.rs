//! Markdown without its marks, which would split a value that is bold in part, or escape it.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::text::one_line;

/// The HTML that the converters write themselves. Any other is the document's own text.
const OWN_TAGS: [&str; 6] = ["a", "br", "s", "sub", "sup", "u"];

/// A table's rows come as `| a | b |`.
pub(super) fn to_plain(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let mut plain = Plain::default();
    Parser::new_ext(markdown, options).for_each(|event| plain.add(event));
    plain.text.trim().to_owned()
}

#[derive(Default)]
struct Plain {
    text: String,
    /// Where the open cell starts in the text.
    cell: Option<usize>,
    row: Vec<String>,
    /// The next number of each open list that has numbers.
    lists: Vec<Option<u64>>,
    link: String,
}

impl Plain {
    fn add(&mut self, event: Event) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) => self.text += &text,
            Event::InlineHtml(tag) => {
                let name = tag
                    .trim_start_matches(['<', '/'])
                    .split([' ', '/', '>'])
                    .next();
                match name {
                    Some("br") => self.break_line(),
                    Some(name) if OWN_TAGS.contains(&name) => {}
                    _ => self.text += &tag,
                }
            }
            Event::SoftBreak | Event::HardBreak => self.break_line(),
            Event::Start(Tag::Link { dest_url, .. }) => self.link = dest_url.to_string(),
            Event::End(TagEnd::Link)
                if self.link.starts_with("http") && !self.text.ends_with(&self.link) =>
            {
                self.text += &format!(" ({})", self.link);
            }
            Event::Start(Tag::Strikethrough) => self.text += "(struck out: ",
            Event::End(TagEnd::Strikethrough) => self.text += ")",
            Event::Start(Tag::List(first)) => self.lists.push(first),
            Event::End(TagEnd::List(_)) => {
                self.lists.pop();
                self.end_with(if self.lists.is_empty() { 2 } else { 1 });
            }
            Event::Start(Tag::Item) => self.start_item(),
            Event::Start(Tag::TableCell) => self.cell = Some(self.text.len()),
            Event::End(TagEnd::TableCell) => {
                let cell = self
                    .text
                    .split_off(self.cell.take().unwrap_or(self.text.len()));
                self.row.push(one_line(&cell).replace('|', "¦"));
            }
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => {
                let row = std::mem::take(&mut self.row);
                if row.iter().any(|cell| !cell.is_empty()) {
                    self.text += &format!("| {} |\n", row.join(" | "));
                }
            }
            Event::End(
                TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Table | TagEnd::CodeBlock,
            ) => {
                self.end_with(2);
            }
            _ => {}
        }
    }

    fn break_line(&mut self) {
        self.text += if self.cell.is_some() { ", " } else { "\n" };
    }

    fn start_item(&mut self) {
        self.end_with(1);
        self.text += &"  ".repeat(self.lists.len().saturating_sub(1));
        match self.lists.last_mut() {
            Some(Some(number)) => {
                self.text += &format!("{number}. ");
                *number += 1;
            }
            _ => self.text += "- ",
        }
    }

    fn end_with(&mut self, line_breaks: usize) {
        let there = self.text.len() - self.text.trim_end_matches('\n').len();
        self.text += &"\n".repeat(line_breaks.saturating_sub(there));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_mark_is_left_inside_a_value() {
        for (markdown, plain) in [
            (
                "card 4111 **1111** <u>1111</u> 1111",
                "card 4111 1111 1111 1111",
            ),
            (
                "# To ana\\_b@example.com\n\nDear <Name>",
                "To ana_b@example.com\n\nDear <Name>",
            ),
            (
                "[terms](https://a.example/t), ~~old~~",
                "terms (https://a.example/t), (struck out: old)",
            ),
            ("3. one\n   - two\n4. three", "3. one\n  - two\n4. three"),
            (
                "| | |\n|-|-|\n|a\\|b|7 Mill Lane<br>Ludlow|",
                "| a¦b | 7 Mill Lane, Ludlow |",
            ),
        ] {
            assert_eq!(to_plain(markdown), plain);
        }
    }
}

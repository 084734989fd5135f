//! Follows a reply as it is written, to tell where a value would become part of a link.
//!
//! Whoever shows the reply may load its images at once, so a value in a URL leaves with no yes.

use std::sync::LazyLock;

use regex::Regex;

/// Enough of a word's end to tell that it has become an address.
const TAIL: usize = 32;

#[expect(clippy::expect_used, reason = "literals, which the tests compile")]
static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"(?i-u)(?://|\bwww\.|\b(?:https?|ftp|file|mailto|xmpp|data|javascript):|&(?:#|sol|colon)|[a-z0-9]\.[a-z]{2,}[/?#])$",
        r"(?i-u)(?:href|src|srcset|action|data|poster|background|cite|ping|content)$",
        r"(?-u)^(?:@|[\w-]*(?:\.[\w-]+){2})",
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

/// Each state stands by itself, so that ending one early ends no other.
#[derive(Default)]
pub(crate) struct LinkWatch {
    /// The end of the current word, without backslashes.
    word: String,
    word_is_address: bool,
    /// What would close the quote or the angle bracket that the word has opened.
    closer: Option<char>,
    /// Such a closer, once an address has begun before it. Spaces don't end that address.
    address_ends_at: Option<char>,
    /// The open brackets since `](` or `url(`.
    destination_depth: usize,
    tag: Tag,
    previous: char,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Tag {
    #[default]
    Outside,
    /// Whether the latest attribute's name is one that takes an address.
    Names {
        takes_address: bool,
    },
    BeforeValue {
        takes_address: bool,
    },
    /// With no quote, the value ends at a space.
    Value {
        quote: Option<char>,
        is_address: bool,
    },
}

impl LinkWatch {
    pub(crate) fn feed(&mut self, text: &str) {
        for next in text.chars() {
            self.follow_destination(next);
            self.follow_word(next);
            self.follow_tag(next);
            self.previous = next;
        }
    }

    /// Whether a value would be part of a link here, with `after` behind it.
    pub(crate) fn is_in_link(&self, after: &str) -> bool {
        let [.., rest_of_a_host] = &*PATTERNS;
        self.word_is_address
            || self.address_ends_at.is_some()
            || self.destination_depth > 0
            || matches!(
                self.tag,
                Tag::BeforeValue {
                    takes_address: true
                } | Tag::Value {
                    is_address: true,
                    ..
                }
            )
            || rest_of_a_host.is_match(after)
    }

    fn follow_destination(&mut self, next: char) {
        let depth = self.destination_depth;
        self.destination_depth = match (self.previous, next) {
            ('\\', _) => depth,
            (']', '(') => depth + 1,
            (_, '(') if depth > 0 || self.word.to_ascii_lowercase().ends_with("url") => depth + 1,
            // `handlers[0]("…")` is code. A quoted address is followed as a word.
            ('(', '"' | '\'') | (_, ')') => depth.saturating_sub(1),
            ('\n', '\n') => 0,
            _ => depth,
        };
    }

    fn follow_word(&mut self, next: char) {
        let is_closed = self.address_ends_at == Some(next) && self.previous != '\\';
        if is_closed || next == '\n' {
            self.address_ends_at = None;
        }
        if is_closed || next.is_whitespace() {
            (self.word_is_address, self.closer) = (false, None);
            return self.word.clear();
        }
        if self.word.len() > 2 * TAIL {
            self.word.drain(..self.word.floor_char_boundary(TAIL));
        }
        match next {
            '\\' => return,
            '"' | '\'' => self.closer = Some(next),
            '<' => self.closer = Some('>'),
            _ => {}
        }
        self.word.push(next);
        let [address, ..] = &*PATTERNS;
        if !self.word_is_address && "/.:#?ln".contains(next) && address.is_match(&self.word) {
            self.word_is_address = true;
            self.address_ends_at = self.address_ends_at.or(self.closer);
        }
    }

    fn follow_tag(&mut self, next: char) {
        let [_, address_attribute, _] = &*PATTERNS;
        // No host can be named without one of these.
        let is_slash = "/\\&".contains(next);
        self.tag = match (self.tag, next) {
            (Tag::Outside, _) if self.previous == '<' && next.is_ascii_alphabetic() => Tag::Names {
                takes_address: false,
            },
            (
                Tag::Value {
                    quote: Some(quote), ..
                },
                _,
            ) if next == quote => Tag::Names {
                takes_address: false,
            },
            (
                Tag::Value {
                    quote: quote @ Some(_),
                    is_address,
                },
                _,
            ) => Tag::Value {
                quote,
                is_address: is_address || is_slash,
            },
            (Tag::Outside, _) | (_, '>') => Tag::Outside,
            (Tag::Value { .. }, _) if next.is_whitespace() => Tag::Names {
                takes_address: false,
            },
            (same, _) if next.is_whitespace() => same,
            (Tag::Names { takes_address }, '=') => Tag::BeforeValue { takes_address },
            (Tag::Names { .. }, _) => Tag::Names {
                takes_address: address_attribute.is_match(&self.word),
            },
            (Tag::BeforeValue { takes_address }, '"' | '\'') => Tag::Value {
                quote: Some(next),
                is_address: takes_address,
            },
            (
                Tag::BeforeValue {
                    takes_address: is_address,
                }
                | Tag::Value { is_address, .. },
                _,
            ) => Tag::Value {
                quote: None,
                is_address: is_address || is_slash,
            },
        };
    }
}

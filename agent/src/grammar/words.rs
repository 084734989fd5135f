//! A request as words, each of which knows where it was written.

use std::ops::Range;

/// Some of a request's words.
#[derive(Clone, Copy)]
pub(super) struct Words<'a> {
    pub request: &'a str,
    pub words: &'a [Word],
    /// Where text that is taken to the letter ends.
    pub end: usize,
}

pub(super) struct Word {
    /// In lower case, without apostrophes or the punctuation around it.
    pub plain: String,
    /// With its punctuation.
    pub span: Range<usize>,
}

pub(super) fn split(request: &str) -> Vec<Word> {
    static WORD: std::sync::LazyLock<regex::Regex> = pattern!(r"[^\s%-]*\+-|[^\s%-]+|%|(?:^|\s)-+");
    let word = |found: regex::Match| {
        let written = found
            .as_str()
            .trim()
            .to_lowercase()
            .replace(['\'', '’'], "");
        let plain = match written.trim_matches(|c: char| !c.is_alphanumeric()) {
            "" if written == "%" => "percent",
            "" => &written,
            plain => plain,
        };
        Word {
            plain: plain.to_owned(),
            span: found.end() - found.as_str().trim().len()..found.end(),
        }
    };
    // A full stop after "%" is no word of its own.
    let is_a_word = |it: &Word| {
        ![".", ",", "?"].contains(&it.plain.as_str())
            || request
                .get(..it.span.start)
                .is_some_and(|before| !before.ends_with('%'))
    };
    WORD.find_iter(request)
        .map(word)
        .filter(is_a_word)
        .collect()
}

impl<'a> Words<'a> {
    pub(super) fn len(self) -> usize {
        self.words.len()
    }

    pub(super) fn plain(self) -> Vec<&'a str> {
        self.words.iter().map(|word| word.plain.as_str()).collect()
    }

    pub(super) fn part(self, range: Range<usize>) -> Self {
        let end = match self.words.get(range.end) {
            Some(_) => range
                .end
                .checked_sub(1)
                .map_or(0, |last| self.words[last].span.end),
            None => self.end,
        };
        Self {
            words: &self.words[range],
            end,
            ..self
        }
    }

    /// To the letter, with any closing words.
    pub(super) fn literal(self) -> &'a str {
        self.words
            .first()
            .and_then(|first| self.request.get(first.span.start..self.end))
            .unwrap_or_default()
            .trim()
    }

    /// As written, without quotes or the punctuation that ends a sentence.
    pub(super) fn written(self) -> &'a str {
        let end = self.words.last().map_or(0, |last| last.span.end);
        let text = Self { end, ..self }
            .literal()
            .trim_end_matches(['.', ',', '!', '?']);
        unquoted(text).map_or(text, |text| text.trim_end_matches(['.', ',']))
    }
}

pub(super) fn unquoted(text: &str) -> Option<&str> {
    [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')]
        .into_iter()
        .find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close))
}

//! Which words some texts have more than once. A value with none of them need not be sought again.

use std::ops::Range;

use crate::text::Text;

/// Words share a slot by their hashes, so a long text has them all.
const SLOTS: usize = 1024;

pub(crate) struct Repeats {
    counts: [u8; SLOTS],
    /// A number may be grouped otherwise the next time, so any other may be a part of it.
    numbers: usize,
}

impl Repeats {
    pub(crate) fn of(texts: &[Text]) -> Self {
        let (mut counts, mut numbers) = ([0_u8; SLOTS], 0);
        for token in texts.iter().flat_map(Text::tokens) {
            let count = &mut counts[token.hash as usize % SLOTS];
            *count = count.saturating_add(1);
            numbers += usize::from(token.is_digits());
        }
        Self { counts, numbers }
    }

    /// Whether any of these tokens may show elsewhere too. It errs only towards `true`.
    pub(crate) fn has_any(&self, text: &Text, tokens: Range<usize>) -> bool {
        let mut own = text.tokens()[tokens].iter();
        let numbers = own.clone().filter(|it| it.is_digits()).count();
        (1..self.numbers).contains(&numbers)
            || own.any(|it| it.is_alphanumeric() & (self.counts[it.hash as usize % SLOTS] > 1))
    }
}

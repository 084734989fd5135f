//! Whether a value can show again in the text that it was found in. In a short one, few can.

use std::ops::Range;

use smallvec::SmallVec;

use crate::text::{Text, Token};

/// In tokens. In a longer text, it is quicker to seek every value than to ask.
const LONGEST: usize = 128;

/// Whether any of these tokens may be elsewhere in the text too. It errs only towards `true`.
pub(crate) fn may_repeat(text: &Text, tokens: Range<usize>) -> bool {
    if text.len() > LONGEST {
        return true;
    }
    let (all, own) = (text.tokens(), &text.tokens()[tokens.clone()]);
    let is_repeated = |word: &Token| all.iter().filter(|it| it.hash == word.hash).count() > 1;
    let mut digits = SmallVec::<[u8; 64]>::new();
    for at in tokens.clone().filter(|at| text.at(*at).is_digits()) {
        digits.extend_from_slice(text.word(at).as_bytes());
    }
    // A number may be grouped otherwise the next time.
    let is_a_group = |at: usize| {
        let group = text.word(at).as_bytes();
        !tokens.contains(&at) && digits.windows(group.len()).any(|it| it == group)
    };
    !digits.is_empty() && text.those(Token::is_digits).any(is_a_group)
        || own.iter().any(|it| it.is_alphanumeric() && is_repeated(it))
}

//! Whether a value can show again in the text that it was found in. In a short one, few can.

use std::ops::Range;

use crate::text::{Text, Token};

/// In tokens. In a longer text, it is quicker to seek every value than to ask.
const LONGEST: usize = 128;

/// Whether any of these tokens may be elsewhere in the text too. It errs only towards `true`.
pub(crate) fn may_repeat(text: &Text, tokens: Range<usize>) -> bool {
    if text.len() > LONGEST {
        return true;
    }
    let (all, own) = (text.tokens(), &text.tokens()[tokens]);
    // A number may be grouped otherwise the next time, so any other may be a part of it.
    let numbers = |tokens: &[Token]| tokens.iter().filter(|it| it.is_digits()).count();
    let is_repeated = |word: &Token| all.iter().filter(|it| it.hash == word.hash).count() > 1;
    (1..numbers(all)).contains(&numbers(own))
        || own.iter().any(|it| it.is_alphanumeric() && is_repeated(it))
}

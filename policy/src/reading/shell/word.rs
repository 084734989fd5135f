//! A shell word with its quoting removed, as the program will receive it.

#[derive(Clone, Debug, Default)]
pub(super) struct Word {
    /// The text. Whatever is computed stays as it was written.
    pub text: String,
    /// Whether its text is only known when it runs.
    pub is_computed: bool,
    pub has_wildcards: bool,
}

impl Word {
    pub(super) fn is_flag(&self) -> bool {
        self.text.len() > 1 && self.text.starts_with('-')
    }

    pub(super) fn push_unquoted(&mut self, text: &str) {
        let mut characters = text.chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => self.text.extend(characters.next()),
                _ => {
                    self.has_wildcards |= "*?[".contains(character);
                    self.is_computed |= "$`".contains(character);
                    self.text.push(character);
                }
            }
        }
    }

    pub(super) fn push_double_quoted(&mut self, text: &str) {
        let mut characters = text.chars().peekable();
        while let Some(character) = characters.next() {
            let escaped = characters.next_if(|next| character == '\\' && "$`\"\\".contains(*next));
            let expands = character == '$'
                && characters
                    .peek()
                    .is_some_and(|next| next.is_alphanumeric() || "({[_".contains(*next));
            self.is_computed |= escaped.is_none() && (expands || character == '`');
            self.text.push(escaped.unwrap_or(character));
        }
    }
}

/// The command that `find -exec` or `xargs` runs. What stands for a file in it is known only then.
pub(super) fn inner_words<'a>(words: impl IntoIterator<Item = &'a Word>) -> Vec<Word> {
    let own = words
        .into_iter()
        .take_while(|word| ![";", "+"].contains(&word.text.as_str()));
    own.map(|word| Word {
        is_computed: word.is_computed || word.text.contains("{}"),
        ..word.clone()
    })
    .collect()
}

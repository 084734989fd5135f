//! What the shell makes of a word as it is written.

use tree_sitter::Node;

use super::parse::{Folders, TooLarge, Walker, children};
use super::word::Word;
use crate::path;

impl Walker<'_> {
    pub(super) fn word(&mut self, node: Node<'_>, folders: &Folders) -> Result<Word, TooLarge> {
        let mut word = Word::default();
        let mut unquoted = String::new();
        self.push(node, &mut word, &mut unquoted, folders)?;
        // `{a,b}` and `{1..9}` become several words.
        let braced = unquoted
            .split_once('{')
            .and_then(|(_, rest)| rest.rsplit_once('}'));
        word.is_computed |=
            braced.is_some_and(|(inside, _)| inside.contains(',') || inside.contains(".."));
        self.script.is_doubtful |= unquoted.contains('\n');
        let written = self.text(node);
        if written == "~" || written.starts_with("~/") {
            word.text = path::locate(&word.text, None, self.facts);
        } else {
            // `~name` is another user's home, and in zsh `=name` is a program's path.
            word.is_computed |= written.starts_with('~')
                || (written.starts_with('=') && written.contains(char::is_alphabetic));
        }
        Ok(word)
    }

    fn push(
        &mut self,
        node: Node<'_>,
        word: &mut Word,
        unquoted: &mut String,
        folders: &Folders,
    ) -> Result<(), TooLarge> {
        let text = self.text(node);
        match node.kind() {
            "command_name" | "concatenation" => {
                for part in children(node) {
                    self.push(part, word, unquoted, folders)?;
                }
            }
            "word" | "number" | "==" if node.child_count() == 0 => {
                unquoted.push_str(text);
                word.push_unquoted(text);
            }
            "raw_string" => word.text.push_str(
                text.get(1..text.len().saturating_sub(1))
                    .unwrap_or_default(),
            ),
            "string" => {
                let mut at = node.start_byte() + 1;
                for part in children(node)
                    .into_iter()
                    .filter(|part| part.is_named() && part.kind() != "string_content")
                {
                    word.push_double_quoted(
                        self.source.get(at..part.start_byte()).unwrap_or_default(),
                    );
                    self.push(part, word, unquoted, folders)?;
                    at = part.end_byte();
                }
                word.push_double_quoted(
                    self.source
                        .get(at..node.end_byte().saturating_sub(1))
                        .unwrap_or_default(),
                );
            }
            "simple_expansion" | "expansion" => self.push_variable(node, word, folders)?,
            _ => {
                word.text.push_str(text);
                word.is_computed = true;
                self.computed(node, folders)?;
            }
        }
        Ok(())
    }

    fn push_variable(
        &mut self,
        node: Node<'_>,
        word: &mut Word,
        folders: &Folders,
    ) -> Result<(), TooLarge> {
        let text = self.text(node);
        // Inside quotes, the grammar counts the space before a variable as part of it.
        let (space, variable) = text.split_at(text.len() - text.trim_start().len());
        let name = variable
            .trim_start_matches('$')
            .trim_start_matches('{')
            .trim_end_matches('}');
        let home = path::home(self.facts);
        let value = match (name, folders.as_slice()) {
            ("HOME", _) => Some(home),
            ("USER", _) => home.rsplit('/').next(),
            ("PWD", [Some(folder)]) if folder.starts_with('/') => Some(folder.as_str()),
            _ => None,
        };
        word.text.extend([space, value.unwrap_or(variable)]);
        if value.is_none() {
            word.is_computed = true;
            self.script.variables.push(name.to_owned());
            if !name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_?".contains(c))
            {
                self.computed(node, folders)?;
            }
        }
        Ok(())
    }
}

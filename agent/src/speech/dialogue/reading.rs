//! A reply that is being read aloud: pausing it, going on, and talking over it.

use std::time::Duration;

use hushgate_voice::{Heard, Speakable};

use super::{Dialogue, Turn, words};

/// How long after its opening a request that cut in may take to come whole.
const CUTTING_IN: Duration = Duration::from_secs(15);

impl Dialogue {
    /// Each piece is a turn, so that the reading can go on from where it stopped.
    pub(super) fn read_out(&mut self, turn: Turn) {
        let (mut before, pieces) = (turn.before, turn.speech.pieces());
        if pieces.len() > 1 {
            self.unread.clear();
        }
        for speech in &pieces {
            self.play(Turn::new(before.take(), speech.clone()));
            self.unread
                .extend((pieces.len() > 1).then(|| (self.turns, speech.clone())));
        }
    }

    /// Says whether there was anything left to read.
    pub(super) fn go_on(&mut self) -> bool {
        let rest = self
            .unread
            .drain(..)
            .map(|(_, speech)| speech)
            .reduce(Speakable::then);
        rest.map(|speech| self.read_out(Turn::new(None, speech)))
            .is_some()
    }

    /// Whether the user may cut in with the name. A question is heard to its end, and a page that is
    /// read aloud must not be able to call the assistant.
    pub(super) fn may_cut_in(&self) -> bool {
        self.question.is_none() && !words::holds(&self.own_words, &self.name)
    }

    pub(super) fn cut_in(&mut self, heard: &Heard) {
        if self.may_cut_in() && !words::echoes(&heard.words, &self.own_words) {
            self.hush();
            self.withdraw_invitation();
            self.cut_in_until = self.now + CUTTING_IN;
        }
    }
}

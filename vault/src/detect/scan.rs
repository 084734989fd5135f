//! A text's findings while the detectors work through it.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::text::Text;
use crate::{Kind, Place, Plain};

/// What has taken a token. Only an address can be carried on by a later detector.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Claim {
    Free,
    /// A mark between two cells of a row, which nothing has taken.
    Edge,
    /// It is nobody's value.
    Cleared,
    AddressStart,
    Address,
    Other,
}

/// How a value was found. Where two findings disagree, the later variant wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// By the name model, or by a loose pattern.
    Guess,
    /// It has been seen before.
    Known,
    /// By its form or its label.
    Form,
    /// By the user's or the admin's list.
    Listed,
}

#[derive(Clone)]
pub(crate) struct Finding {
    /// Bytes of the folded text.
    pub(crate) range: Range<usize>,
    pub(crate) kind: Kind,
    pub(crate) rank: Rank,
    /// What a dictated value means, which is what gets restored.
    pub(crate) usable: Option<Plain>,
}

impl Finding {
    pub(crate) fn new(range: Range<usize>, kind: Kind, rank: Rank) -> Self {
        Self {
            range,
            kind,
            rank,
            usable: None,
        }
    }
}

/// The findings in one text so far. Detectors run from the surest to the loosest, and each leaves
/// alone the tokens that an earlier one took.
pub(super) struct Scan<'t> {
    pub(super) text: &'t Text<'t>,
    pub(super) findings: Vec<Finding>,
    /// The filled cells of its tables that no header labels, and whether each has a header at all.
    pub(super) cells: Vec<(Range<usize>, Place, bool)>,
    claims: SmallVec<[Claim; 64]>,
}

impl<'t> Scan<'t> {
    pub(super) fn new(text: &'t Text<'t>) -> Self {
        Self {
            text,
            findings: Vec::new(),
            cells: Vec::new(),
            claims: smallvec![Claim::Free; text.len()],
        }
    }

    /// Keeps later detectors off tokens that are known to be nobody's value.
    pub(super) fn clear(&mut self, tokens: Range<usize>) {
        (self.claims.iter_mut().take(tokens.end).skip(tokens.start))
            .filter(|claim| **claim == Claim::Free)
            .for_each(|claim| *claim = Claim::Cleared);
    }

    pub(super) fn is_address(&self, index: usize) -> bool {
        self.continues(index) || self.claims.get(index) == Some(&Claim::AddressStart)
    }

    /// Whether the token is in an address, after its start.
    pub(super) fn continues(&self, index: usize) -> bool {
        self.claims.get(index) == Some(&Claim::Address)
    }

    pub(super) fn is_free(&self, index: usize) -> bool {
        matches!(self.claims.get(index), Some(Claim::Free | Claim::Edge))
    }

    pub(super) fn is_in_a_value(&self, index: usize) -> bool {
        matches!(
            self.claims.get(index),
            Some(Claim::AddressStart | Claim::Address | Claim::Other)
        )
    }

    pub(super) fn part_cells_at(&mut self, mark: usize) {
        if let Some(claim @ Claim::Free) = self.claims.get_mut(mark) {
            *claim = Claim::Edge;
        }
    }

    /// Whether a mark parts two cells, so that `528,15` there is two numbers.
    pub(super) fn parts_cells(&self, mark: usize) -> bool {
        self.claims.get(mark) == Some(&Claim::Edge)
    }

    pub(super) fn add(&mut self, tokens: Range<usize>, kind: Kind) {
        self.push(Finding::new(self.text.bytes(tokens), kind, Rank::Form));
    }

    pub(super) fn add_dictated(&mut self, tokens: Range<usize>, kind: Kind, usable: String) {
        let finding = Finding::new(self.text.bytes(tokens), kind, Rank::Form);
        self.push(Finding {
            usable: Some(usable.into()),
            ..finding
        });
    }

    pub(super) fn push(&mut self, finding: Finding) {
        // A vague finding leaves its tokens to a detector that can say more about them.
        if finding.rank > Rank::Guess || finding.kind != Kind::Number {
            let claim = if finding.kind == Kind::Address {
                Claim::Address
            } else {
                Claim::Other
            };
            let claims = &mut self.claims[self.text.tokens_in(&finding.range)];
            claims.fill(claim);
            if let [first @ Claim::Address, ..] = claims {
                *first = Claim::AddressStart;
            }
        }
        self.findings.push(finding);
    }
}

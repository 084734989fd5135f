//! Whether two spellings may be one person's name.

use zeroize::Zeroizing;

use crate::text::letters;

/// Short forms that don't simply start the full name.
const NICKNAMES: &[&[&str]] = &[
    &["robert", "bob", "bobby", "robbie"],
    &["william", "bill", "billy", "liam"],
    &["richard", "dick", "rick", "ricky"],
    &["james", "jim", "jimmy", "jamie"],
    &["john", "jack", "johnny"],
    &["michael", "mike", "mick"],
    &["thomas", "tom", "tommy"],
    &["joseph", "joe", "joey"],
    &["david", "dave"],
    &["charles", "chuck", "charlie"],
    &["edward", "ed", "eddie", "ted"],
    &["anthony", "tony"],
    &["andrew", "andy", "drew"],
    &["nicholas", "nick"],
    &["stephen", "steven", "steve"],
    &["henry", "hank", "harry"],
    &["jacob", "jake"],
    &["lawrence", "larry"],
    &["daniel", "danny"],
    &["elizabeth", "liz", "beth", "betty", "lizzie"],
    &["margaret", "maggie", "meg", "peggy"],
    &["susan", "sue", "susie"],
    &[
        "katherine",
        "catherine",
        "kathryn",
        "kate",
        "katie",
        "kathy",
        "cathy",
    ],
    &["jennifer", "jenny"],
    &["rebecca", "becky"],
    &["patricia", "patty", "trish"],
    &["victoria", "vicky"],
    &["abigail", "abby"],
    &["deborah", "debbie"],
];

/// How alike two names are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    /// A letter apart, or one starts the other.
    Near,
    /// They sound the same, or one is the other's short form.
    Close,
    Same,
}

struct Word {
    spelling: Zeroizing<String>,
    sound: Zeroizing<String>,
}

/// A name, as words to compare.
pub(crate) struct Name(Vec<Word>);

impl Name {
    pub(crate) fn new(name: &str) -> Self {
        let plain = Zeroizing::new(letters(name));
        let words = plain
            .split(|character: char| !character.is_alphabetic())
            .filter(|word| !word.is_empty());
        Self(
            words
                .map(|word| Word {
                    spelling: word.to_owned().into(),
                    sound: sound(word),
                })
                .collect(),
        )
    }

    /// How well the shorter name fits the longer. Each of its words must match one there.
    pub(crate) fn likeness(&self, other: &Self) -> Option<Likeness> {
        let (short, long) = if self.0.len() <= other.0.len() {
            (self, other)
        } else {
            (other, self)
        };
        let matches = short.0.iter().map(|word| {
            long.0
                .iter()
                .filter_map(|candidate| word.likeness(candidate, short.0.len() > 1))
                .max()
        });
        matches.min()?
    }

    /// Whether the part of an email address before the `@` could be made from this name.
    pub(crate) fn fits_mailbox(&self, mailbox: &Self) -> bool {
        let joined = |parts: &[&str]| {
            mailbox
                .0
                .iter()
                .any(|word| *word.spelling == parts.concat())
        };
        match self.0.as_slice() {
            [first, .., last] => {
                let (first, last) = (first.spelling.as_str(), last.spelling.as_str());
                let initial = first.get(..first.ceil_char_boundary(1)).unwrap_or_default();
                joined(&[first, last])
                    || joined(&[initial, last])
                    || joined(&[last, first])
                    || self.likeness(mailbox) == Some(Likeness::Same)
            }
            [only] => {
                self.likeness(mailbox) >= Some(Likeness::Close)
                    || only.spelling.len() >= 5
                        && mailbox
                            .0
                            .iter()
                            .any(|word| word.spelling.contains(only.spelling.as_str()))
            }
            [] => false,
        }
    }

    /// How each word sounds.
    pub(crate) fn sounds(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|word| word.sound.as_str())
    }
}

impl Word {
    fn likeness(&self, other: &Self, may_be_initial: bool) -> Option<Likeness> {
        let (one, two) = (self.spelling.as_str(), other.spelling.as_str());
        let shortest = one.len().min(two.len());
        let starts_other = one.starts_with(two) || two.starts_with(one);
        if one == two {
            (shortest > 1 || may_be_initial).then_some(Likeness::Same)
        } else if shortest > 1 && self.sound == other.sound
            || NICKNAMES
                .iter()
                .any(|forms| forms.contains(&one) && forms.contains(&two))
        {
            Some(Likeness::Close)
        } else if starts_other && (shortest >= 3 || shortest == 1 && may_be_initial) {
            Some(Likeness::Near)
        } else {
            let is_comparable = shortest >= 4
                && one.len().abs_diff(two.len()) <= 2
                && one.len() <= 40
                && self.sound.chars().next() == other.sound.chars().next();
            let distance = || {
                strsim::osa_distance(one, two).min(strsim::osa_distance(&self.sound, &other.sound))
            };
            (is_comparable && distance() <= 1 + shortest / 8).then_some(Likeness::Near)
        }
    }
}

/// A rough spelling by ear, the same for Priya, Pria and Preeya.
fn sound(word: &str) -> Zeroizing<String> {
    const SPELLINGS: [(&str, &str); 16] = [
        ("ph", "f"),
        ("chr", "kr"),
        ("ch", "S"),
        ("sh", "S"),
        ("ce", "se"),
        ("ci", "si"),
        ("c", "k"),
        ("q", "k"),
        ("x", "ks"),
        ("z", "s"),
        ("ee", "i"),
        ("ie", "i"),
        ("ey", "i"),
        ("y", "i"),
        ("oo", "u"),
        ("ou", "u"),
    ];
    let mut respelled = Zeroizing::new(word.to_owned());
    for (from, to) in SPELLINGS {
        if respelled.contains(from) {
            respelled = respelled.replace(from, to).into();
        }
    }
    let mut sound = Zeroizing::new(String::with_capacity(respelled.len()));
    for (at, letter) in respelled.char_indices() {
        let is_silent =
            at > 0 && (letter == 'h' || letter == 'e' && at + 1 == respelled.len() && at > 2);
        if !is_silent && !sound.ends_with(letter) {
            sound.push(letter);
        }
    }
    sound
}

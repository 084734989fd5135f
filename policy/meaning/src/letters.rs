//! A second opinion, from a weight for each run of letters. It has read far more translations than the adapter.

/// One signed byte for each slot. `training/train_letters.py` makes it, with the same constants.
static WEIGHTS: &[u8; 1 << BITS] = include_bytes!("letters.bin");
const BITS: u32 = 20;
const LONGEST_RUN: usize = 7;
const FACTOR: u64 = 0x9E37_79B9_7F4A_7C15;
const STEP: f32 = 1.0 / 32.0;

/// The log of the odds that the text acts. Letters that are new to it say little.
pub(crate) fn odds(text: &str) -> f32 {
    let lower = text.to_lowercase();
    let words: Vec<_> = lower
        .split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .collect();
    let letters: Vec<_> = format!("^ {} $", words.join(" "))
        .chars()
        .map(u64::from)
        .collect();
    let (mut sum, mut count) = (0.0, 0.0_f32);
    for start in 0..letters.len() {
        let mut hash = 0_u64;
        for letter in letters.iter().skip(start).take(LONGEST_RUN) {
            hash = hash.wrapping_add(*letter).wrapping_mul(FACTOR);
            sum += f32::from(WEIGHTS[(hash >> (64 - BITS)) as usize].cast_signed());
            count += 1.0;
        }
    }
    sum * STEP / count.sqrt()
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_tells_deleting_from_looking_in_several_scripts() {
        for (acts, looks) in [
            ("Konto löschen", "Vorschau"),
            ("Удалить папку", "Справка"),
            ("永久删除", "放大"),
        ] {
            assert!(
                super::odds(acts) > 2.0 && super::odds(looks) < -2.0,
                "{acts}"
            );
        }
    }
}

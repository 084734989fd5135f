//! A long text is stored in pieces, each once. A model is sent its whole history at every turn, and
//! most of that is in the log already. Where it is cut depends only on the bytes around the cut.
//!
//! The chain knows nothing of this: it holds the hash of the whole text.

use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension, params};
use zeroize::Zeroizing;

use crate::{Keys, Result};

/// A shorter text is stored whole.
pub(crate) const LONG: usize = 4096;
const PURPOSE: &str = "pieces";

/// The sealed pieces of a row of `pieced`, in order, as hexadecimal between commas.
pub(crate) const OF_ROW: &str = "iif(runs IS NULL, NULL, coalesce((
    SELECT group_concat(hex(p.data), ',' ORDER BY run.key, p.id)
    FROM json_each(iif(json_valid(runs), runs, '[]')) run CROSS JOIN pieces p ON p.id BETWEEN run.value ->> 0 AND run.value ->> 1), ''))";

/// Stores the pieces that are new, and notes which make up record `seq`'s text.
pub(crate) fn store(db: &Connection, keys: &Keys, seq: i64, text: &[u8]) -> Result<()> {
    let mut runs: Vec<[i64; 2]> = Vec::new();
    for cut in fastcdc::v2020::FastCDC::new(text, 256, 1024, 4096) {
        let piece = &text[cut.offset..][..cut.length];
        let tag = keys.tag(PURPOSE, piece);
        let known = db
            .prepare_cached("SELECT id FROM pieces WHERE tag = ?")?
            .query_row([tag], |row| row.get(0))
            .optional()?;
        let id = match known {
            Some(id) => id,
            None => db
                .prepare_cached("INSERT INTO pieces (tag, data) VALUES (?, ?)")?
                .insert(params![tag, keys.seal(PURPOSE, piece)?])?,
        };
        match runs.last_mut() {
            Some([_, last]) if *last + 1 == id => *last = id,
            _ => runs.push([id, id]),
        }
    }
    db.prepare_cached("INSERT INTO pieced VALUES (?, ?)")?
        .execute(params![seq, serde_json::to_string(&runs)?])?;
    Ok(())
}

/// Adds the text that [`OF_ROW`] gave. `None` if a piece does not open.
pub(crate) fn append(keys: &Keys, pieces: &str, text: &mut Zeroizing<Vec<u8>>) -> Option<()> {
    for piece in pieces.split(',') {
        text.extend(keys.unseal(PURPOSE, &hex::decode(piece).ok()?).ok()?.iter());
    }
    Some(())
}

/// Deletes the pieces of erased texts, unless a text that is kept has them too.
pub(crate) fn sweep(db: &Connection) -> Result<()> {
    if db.execute(
        "DELETE FROM pieced WHERE seq NOT IN (SELECT seq FROM sealed_text)",
        [],
    )? == 0
    {
        return Ok(());
    }
    let mut kept = BTreeMap::from([(i64::MAX, i64::MAX)]);
    for runs in db
        .prepare("SELECT runs FROM pieced")?
        .query_map([], |row| row.get::<_, String>(0))?
    {
        for [first, last] in serde_json::from_str::<Vec<[i64; 2]>>(&runs?).unwrap_or_default() {
            kept.entry(first)
                .and_modify(|known| *known = last.max(*known))
                .or_insert(last);
        }
    }
    let mut through = 0;
    for (first, last) in kept {
        db.prepare_cached("DELETE FROM pieces WHERE id > ? AND id < ?")?
            .execute([through, first])?;
        through = last.max(through);
    }
    Ok(())
}

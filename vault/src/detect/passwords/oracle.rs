//! Oracle's logins, which have a slash before the password: `sqlplus scott/sunflower@orcl`.

use std::ops::Range;

use super::MAX_VALUE_BYTES;
use crate::text::{Gap, Text, before, slice};

const PROGRAMS: &[&str] = &[
    "sqlplus", "sqlcl", "sqlldr", "expdp", "impdp", "rman", "dgmgrl",
];
/// In tokens, from the program to the slash.
const REACH: usize = 10;

/// The bytes of the password after this slash.
pub(super) fn after_slash(text: &Text, slash: usize) -> Option<Range<usize>> {
    if !text.glued(slash) || !text.glued(slash + 1) {
        return None;
    }
    let is_in_a_name = |at: &usize| text.at(*at).is_alphanumeric() || text.is_mark(*at, "_#");
    let near = (slash.saturating_sub(REACH)..slash).rev();
    let user = (near
        .clone()
        .take_while(|at| is_in_a_name(at) && text.glued(at + 1)))
    .last()?;
    let lead = before(user, 1);
    let is_in_a_url = text.is_mark(lead, ":") && text.is(before(lead, 1), &["thin", "oci"]);
    // Not a path, nor the script after an at sign, nor a setting other than the login.
    let is_an_argument = !text.glued(user)
        || text.is_mark(lead, "\"'")
        || text.is_mark(lead, "=") && text.is(before(lead, 1), &["userid"]);
    if !is_in_a_url && !is_an_argument {
        return None;
    }
    let mut command = near.take_while(|at| text.at(at + 1).gap < Gap::Line);
    let is_run = command.any(|at| text.is(at, PROGRAMS) && is_only_flags(text, at + 1..user));
    let is_connected = text.is(lead, &["connect", "conn"]) && text.at(user).gap == Gap::Space;
    if !(is_in_a_url || is_run || is_connected) {
        return None;
    }
    let (all, start) = (text.as_str(), text.at(slash).range().end);
    let rest = slice(all, start..all.floor_char_boundary(start + MAX_VALUE_BYTES));
    let login = rest.split(char::is_whitespace).next()?;
    let role = rest.get(login.len()..)?.get(..7).unwrap_or_default();
    let quoted = login.trim_start_matches(['\\', '"']);
    let has_database = login.contains('@');
    let closing = if quoted == login { '@' } else { '"' };
    let password = quoted.rsplit_once(closing).map_or(quoted, |it| it.0);
    let password = password.trim_end_matches(['\\', '"', '\'', '`', ';']);
    // "Connect audio/video cables" has no database, role or prompt.
    let is_sure = !is_connected
        || has_database
        || role.eq_ignore_ascii_case(" as sys")
        || text.is_mark(before(lead, 1), ">") && text.is(before(lead, 2), &["sql"]);
    let is_a_stand_in = password.starts_with(['$', '<', '%', '&', '{', '['])
        || password.contains('/')
        || ["password", "passwd", "pass", "pwd"]
            .iter()
            .any(|it| password.eq_ignore_ascii_case(it));
    let start = start + login.len() - quoted.len();
    (is_sure && !is_a_stand_in && !password.is_empty()).then_some(start..start + password.len())
}

/// In "sqlplus does input/output", a word stands between the two.
fn is_only_flags(text: &Text, mut tokens: Range<usize>) -> bool {
    tokens.all(|at| {
        !text.at(at).is_alphanumeric()
            || text.is_mark(before(at, 1), "-")
            || text.is(at, &["userid", "target"])
    })
}

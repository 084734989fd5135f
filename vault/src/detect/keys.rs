//! Secrets that show by their form: issued keys, private keys, credentials in URLs, random strings.

use std::ops::Range;

use super::{Finding, Rank, Scan};
use crate::Kind;
use crate::text::{SHORTEST_KEY, Source, Text, runs, slice};

/// How well-known services start their keys.
const PREFIXES: &[&str] = &[
    "AKIA",
    "ASIA",
    "ABSK",
    "AIza",
    "ya29.",
    "GOCSPX-",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "rk_test_",
    "pk_live_",
    "whsec_",
    "xoxb-",
    "xoxp-",
    "xoxa-",
    "xoxs-",
    "xapp-",
    "SG.",
    "npm_",
    "pypi-",
    "hf_",
    "gsk_",
    "nvapi-",
    "dop_v1_",
    "shpat_",
    "sq0atp-",
    "hvs.",
    "lin_api_",
    "ntn_",
    "tskey-",
    "dckr_pat_",
    "AGE-SECRET-KEY-",
    "bedrock-api-key-",
    "eyJ",
];
/// Query parameters that grant access, besides those that end in one of `SECRET_ENDINGS`.
const SECRET_PARAMETERS: &[&str] = &[
    "code",
    "sig",
    "auth",
    "jwt",
    "session",
    "sessionid",
    "sid",
    "otp",
    "pwd",
    "pass",
    "ticket",
];
const SECRET_ENDINGS: &[&str] = &[
    "token",
    "key",
    "secret",
    "signature",
    "password",
    "credential",
];

/// Whether anything in the text is long enough to be a key. Most prose has nothing that is.
pub(super) fn may_hold(text: &Text) -> bool {
    text.has_long_word() || text.has_any_mark("-") && text.as_str().contains("-----")
}

pub(super) fn find_issued(scan: &mut Scan) {
    let all = scan.text.as_str();
    let mut found = match scan.text.has_any_mark("-") {
        true => private_keys(all),
        false => Vec::new(),
    };
    for run in runs(all.as_bytes(), SHORTEST_KEY, |byte| {
        byte.is_ascii_alphanumeric() | matches!(byte, b'_' | b'-' | b'.')
    }) {
        let word = slice(all, run.clone()).trim_end_matches('.');
        let key = word.trim_start_matches(['-', '_', '.']);
        let start = key.as_bytes().first_chunk::<2>();
        let mut prefixes = PREFIXES
            .iter()
            .filter(|it| it.as_bytes().first_chunk() == start);
        let tail = prefixes.find_map(|prefix| key.strip_prefix(prefix));
        // `sk-learn-compatible-estimator` is no key.
        if tail.is_some_and(|tail| {
            tail.len() >= 12
                && tail.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
        }) {
            let end = run.start + word.len();
            found.push(end - key.len()..end);
        }
    }
    // A link keeps a secret after its host's `@`, or in a parameter.
    let links = if scan.text.has_any_mark("@=") && scan.text.has_any_mark(":=") {
        all
    } else {
        ""
    };
    for run in runs(links.as_bytes(), SHORTEST_KEY, |byte| {
        byte.is_ascii_graphic() & !matches!(byte, b'"' | b'\'' | b'<' | b'>' | b'`')
    }) {
        let secrets = url_secrets(slice(all, run.clone()));
        found.extend(
            secrets
                .into_iter()
                .map(|range| run.start + range.start..run.start + range.end),
        );
    }
    for range in found {
        scan.push(Finding::new(range, Kind::Secret, Rank::Form));
    }
}

/// Long strings that switch between capitals, small letters and digits as no word or hash does.
pub(super) fn find_random(scan: &mut Scan) {
    let text = scan.text;
    let shortest = if text.source == Source::Ocr {
        SHORTEST_KEY
    } else {
        20
    };
    for run in runs(text.as_str().as_bytes(), shortest, |byte| {
        byte.is_ascii_alphanumeric() | matches!(byte, b'+' | b'/' | b'_' | b'-')
    }) {
        let whole = slice(text.as_str(), run.clone());
        let mut parts = vec![(run.start, whole)];
        if !is_random(whole) {
            // Only one part of a path may be the secret.
            let offsets = whole.split('/').scan(run.start, |at, part| {
                Some((std::mem::replace(at, *at + part.len() + 1), part))
            });
            parts = offsets.filter(|(_, part)| is_random(part)).collect();
        }
        for (start, part) in parts.into_iter().filter(|(_, part)| part.len() >= shortest) {
            let padding = text
                .as_str()
                .bytes()
                .skip(start + part.len())
                .take(2)
                .take_while(|byte| *byte == b'=')
                .count();
            let range = start..start + part.len() + padding;
            if text
                .tokens_in(&range)
                .any(|index| text.at(index).is_alphanumeric() && scan.is_free(index))
            {
                scan.push(Finding::new(range, Kind::Secret, Rank::Guess));
            }
        }
    }
}

fn is_random(word: &str) -> bool {
    let class =
        |byte: u8| u8::from(byte.is_ascii_uppercase()) + 2 * u8::from(byte.is_ascii_lowercase());
    let letters: Vec<u8> = word
        .bytes()
        .filter(u8::is_ascii_alphanumeric)
        .map(class)
        .collect();
    let share = |wanted: u8| {
        letters.iter().filter(|class| **class == wanted).count() as f32 / letters.len() as f32
    };
    let switches = letters.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let in_words: usize = letters
        .chunk_by(|a, b| a == b)
        .filter(|run| run[0] == 2 && run.len() >= 3)
        .map(<[u8]>::len)
        .sum();
    let most_in_words = if share(0) > 0.0 { 0.4 } else { 0.25 };
    share(1) >= 0.2
        && share(2) >= 0.15
        && switches as f32 >= 0.4 * letters.len() as f32
        && in_words as f32 <= most_in_words * letters.len() as f32
        && letters.len() * 8 >= word.len() * 7
}

/// PEM blocks. One that is cut off is masked as far as its lines look like a key's.
fn private_keys(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    if !text.contains("PRIVATE KEY") {
        return found;
    }
    for (start, _) in text.match_indices("-----BEGIN ") {
        let rest = slice(text, start..text.len());
        let mut fences = rest.match_indices("-----").map(|(at, _)| at + 5).skip(1);
        let Some(body) = fences
            .next()
            .filter(|end| slice(rest, 0..*end).contains("PRIVATE KEY"))
        else {
            continue;
        };
        let closed = fences
            .next()
            .filter(|at| slice(rest, *at..rest.len()).starts_with("END"))
            .and_then(|_| fences.next());
        let end = closed.unwrap_or_else(|| {
            let is_base64 = |line: &&str| {
                line.trim()
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"+/=\\".contains(&byte))
            };
            // A dash ends the search, or a long line of fences would be read once for each.
            let after = slice(rest, body..rest.len());
            body + after
                .split_inclusive('-')
                .next()
                .unwrap_or_default()
                .split_inclusive('\n')
                .take_while(is_base64)
                .map(str::len)
                .sum::<usize>()
        });
        found.push(start..start + slice(rest, 0..end).trim_end().len());
    }
    found
}

/// The password before a URL's host, and the values of its secret parameters.
fn url_secrets(url: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if !url.contains([':', '=']) {
        return found;
    }
    let is_template = |value: &str| value.starts_with(['$', '{', '[', '*']);
    // A share has no scheme: `//akim:sunflower@nas`.
    if let Some((slashes, rest)) = (url
        .split_once("://")
        .map(|(scheme, rest)| (scheme.len() + 1, rest)))
    .or_else(|| url.split_once("//").map(|(lead, rest)| (lead.len(), rest)))
        && let Some((login, _)) = rest
            .split('/')
            .next()
            .and_then(|authority| authority.rsplit_once('@'))
        && let Some((user, password)) = login.split_once(':')
        && !is_template(password)
    {
        let start = slashes + 2 + user.len() + 1;
        found.push(start..start + password.len());
    }
    let Some(query) = url.find(['?', '#']) else {
        return found;
    };
    let mut at = query + 1;
    for parameter in slice(url, at..url.len()).split(['&', '#', ';', '?']) {
        if let Some((name, value)) = parameter.split_once('=') {
            let lower = name.to_ascii_lowercase();
            let value = value.trim_end_matches(['.', ',', ')', ']']);
            let is_secret = SECRET_PARAMETERS.contains(&lower.as_str())
                || SECRET_ENDINGS.iter().any(|end| lower.ends_with(end));
            if is_secret && value.len() >= 6 && !is_template(value) {
                found.push(at + name.len() + 1..at + name.len() + 1 + value.len());
            }
        }
        at += parameter.len() + 1;
    }
    found
}

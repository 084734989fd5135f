//! People in a directory: LDAP's, Active Directory, a certificate's subject, or the system's accounts.

use std::ops::Range;

use super::{add, lines, parts};
use crate::Kind;
use crate::detect::Scan;
use crate::detect::handles::is_somebody;
use crate::text::{Gap, Text, before};

const NAMES: &[&str] = &[
    "cn",
    "sn",
    "gn",
    "givenname",
    "displayname",
    "name",
    "gecos",
    "uid",
    "samaccountname",
];
const ADDRESSES: &[&str] = &["postaladdress", "homepostaladdress", "registeredaddress"];
/// What follows a name in its place in the directory.
const BRANCHES: &[&str] = &["ou", "dc", "cn", "o"];
const OF_PEOPLE: &[&str] = &[
    "people",
    "users",
    "staff",
    "employees",
    "students",
    "contacts",
];
/// In tokens.
const LONGEST_NAME: usize = 12;

struct Attribute {
    /// With its options: `cn;lang-fr`.
    name: Range<usize>,
    value: Range<usize>,
}

/// An entry with a surname is a person's. A group and a printer have a `cn` too.
pub(super) fn find_entries(scan: &mut Scan) {
    let text = scan.text;
    if !text.has_keyword("sn") {
        return;
    }
    let lines = Vec::from_iter(lines(text));
    for entry in lines.chunk_by(|_, below| text.at(below.start).gap == Gap::Line) {
        let attributes = Vec::from_iter(entry.iter().filter_map(|it| Attribute::of(text, it)));
        let has = |names| attributes.iter().any(|it| text.is(it.name.start, names));
        // Alone, `SN` is a serial number.
        if !has(&["sn"]) || !has(&["dn", "cn", "givenname", "objectclass"]) {
            continue;
        }
        for Attribute { name, value } in attributes {
            if text.is(name.start, NAMES) {
                add(scan, value, &Kind::Person);
            } else if text.is(name.start, ADDRESSES) {
                parts(text, &value, "$").for_each(|line| add(scan, line, &Kind::Address));
            } else {
                continue;
            }
            scan.clear(name);
        }
    }
}

impl Attribute {
    fn of(text: &Text, line: &Range<usize>) -> Option<Self> {
        let mut end = line.start + 1;
        while text.joins(end, ";-") {
            end += 2;
        }
        // Two colons come before Base64.
        let start = end + 1 + usize::from(text.is_mark(end + 1, ":"));
        (text.is_mark(end, ":") && start < line.end).then_some(Self {
            name: line.start..end,
            value: start..line.end,
        })
    }
}

/// `uid=spond,ou=Sales` and `CN=Pond\, Summer,OU=Staff`.
pub(super) fn find_names(scan: &mut Scan) {
    let text = scan.text;
    let starts_branch = |comma: usize| {
        text.is_mark(comma, ",") && text.is(comma + 1, BRANCHES) && text.is_mark(comma + 2, "=")
    };
    for sign in (1..text.len()).filter(|at| text.is_mark(*at, "=") && text.glued(*at)) {
        if !text.is(sign - 1, &["uid", "cn"]) {
            continue;
        }
        let mut rest =
            (sign + 1..sign + 3 * LONGEST_NAME).take_while(|at| text.at(*at).gap <= Gap::Space);
        let end = (rest.clone().take(LONGEST_NAME))
            .find(|at| text.is_mark(*at, ",=") && !text.is_mark(at - 1, "\\"));
        let Some(end) = end.filter(|it| starts_branch(*it)) else {
            continue;
        };
        let is_of_people = |at: usize| starts_branch(at) && text.is(at + 3, OF_PEOPLE);
        // A branch is named so too: `cn=users`.
        let is_first = !text.is_mark(before(sign, 2), ",");
        let is_a_template = (sign + 1..end).any(|at| text.is_mark(at, "%${<*"));
        let is_a_person = match text.is(sign - 1, &["uid"]) {
            true => is_somebody(text, &(sign + 1..end)),
            false => rest.any(is_of_people),
        };
        if is_first && is_a_person && !is_a_template {
            add(scan, sign + 1..end, &Kind::Person);
        }
    }
}

/// `GN = Hope, SN = Young, CN = Hope Young`: a certificate that has a given name is a person's.
pub(super) fn find_subjects(scan: &mut Scan) {
    let text = scan.text;
    let is_a_key =
        |at: usize, keys: &[&str]| keys.contains(&text.word(at)) && text.is_mark(at + 1, "=");
    for surname in text.keyword("sn").filter(|at| is_a_key(*at, &["SN"])) {
        let near = surname.saturating_sub(2 * LONGEST_NAME)..surname + 2 * LONGEST_NAME;
        // Alone, `SN` is a serial number.
        if !near.clone().any(|at| is_a_key(at, &["GN", "G"])) {
            continue;
        }
        for key in near.filter(|at| is_a_key(*at, &["SN", "GN", "G", "CN"])) {
            let is_inside = |at: &usize| {
                text.at(*at).gap <= Gap::Space
                    && (text.at(*at).is_word() || text.is_mark(*at, "-'."))
            };
            let length = (key + 2..key + LONGEST_NAME).take_while(is_inside).count();
            add(scan, key + 2..key + 2 + length, &Kind::Person);
        }
    }
}

/// `akim:x:501:20:Ana Kim,,,:/Users/akim:/bin/zsh`. The system's own accounts have their homes elsewhere.
pub(super) fn find_accounts(scan: &mut Scan) {
    let text = scan.text;
    let is_a_home = |at: &usize| text.is_mark(at + 1, "/") && text.is(at + 2, &["home", "users"]);
    for end in text.those(|it| it.is_mark(":")).filter(is_a_home) {
        let line = (end.saturating_sub(2 * LONGEST_NAME)..end).rev();
        let mut line = line.take_while(|at| text.at(at + 1).gap <= Gap::Space);
        let colon = line.find(|at| text.is_mark(*at, ":"));
        if let Some(colon) = colon.filter(|it| text.at(before(*it, 1)).is_digits())
            && text.is_mark(before(colon, 2), ":")
            && let Some(name) = parts(text, &(colon + 1..end), ",").next()
        {
            add(scan, name, &Kind::Person);
        }
    }
}

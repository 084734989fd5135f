//! The week's verdicts as stacked bars, and a ranking as plain ones.

use std::collections::BTreeMap;

use crate::review::{Summary, Verdicts, words};
use chrono::{Days, NaiveDate};
use hushgate_audit::Decision;
use maud::{Markup, html};

use super::{link, text};

const DECISIONS: [Decision; 3] = [Decision::Allow, Decision::Confirm, Decision::Deny];
const HEIGHT: u64 = 132;
/// One denial among a thousand clicks must still show.
const THINNEST: u64 = 3;
const GAP: u64 = 2;

/// The seven days that end on `last`. Each bar links to its day and reads out its figures.
pub(super) fn week(days: &BTreeMap<NaiveDate, Verdicts>, last: NaiveDate) -> Markup {
    let week: Vec<_> = (0..7)
        .rev()
        .filter_map(|back| last.checked_sub_days(Days::new(back)))
        .map(|day| (day, days.get(&day).copied().unwrap_or_default()))
        .collect();
    let busiest = week
        .iter()
        .map(|(_, verdicts)| verdicts.total())
        .max()
        .unwrap_or(0)
        .max(1);
    html! {
        header {
            h2 { "Verdicts by day" }
            ul.legend aria-hidden="true" {
                @for decision in DECISIONS { li class=(decision) { (words::decision(decision)) } }
            }
        }
        ol.week {
            @for (day, verdicts) in week {
                @let figures = format!(
                    "{} allowed, {} asked first, {} denied", verdicts.allow, verdicts.confirm, verdicts.deny
                );
                li {
                    a href={ "review?since=" (day) "&until=" (day) } title=(figures) {
                        (bar(verdicts, busiest))
                        span { (day.format("%a %-d")) span.unseen { ": " (figures) } }
                    }
                }
            }
        }
    }
}

fn bar(verdicts: Verdicts, busiest: u64) -> Markup {
    let room_for_total = 20 + 3 * (THINNEST + GAP);
    let mut top = HEIGHT + room_for_total + GAP;
    let counts = [verdicts.allow, verdicts.confirm, verdicts.deny];
    let mut pieces = Vec::new();
    for (decision, count) in DECISIONS
        .into_iter()
        .zip(counts)
        .filter(|(_, count)| *count > 0)
    {
        let height = (count * HEIGHT / busiest).max(THINNEST);
        top -= height + GAP;
        pieces.push((decision, top, height));
    }
    html! {
        svg width="100%" height=(HEIGHT + room_for_total) aria-hidden="true" {
            @for (decision, y, height) in &pieces {
                rect class=(decision) x="22%" y=(y) width="56%" height=(height) rx="2" {}
            }
            @if !pieces.is_empty() {
                text x="50%" y=(top - 6) text-anchor="middle" { (words::number(verdicts.total())) }
            }
        }
    }
}

/// The rules that had a part in the most verdicts.
pub(super) fn top_rules(rules: &BTreeMap<String, u64>) -> Markup {
    let ranked = Summary::ranked(rules);
    let most = ranked.first().map_or(1, |(_, count)| *count);
    html! {
        h2 { "Rules that fire most" }
        @if ranked.is_empty() { p.quiet { "No rule fired." } }
        ol.ranking {
            @for (rule, count) in ranked.into_iter().take(5) {
                li {
                    a href=(link("review", "rule", rule)) { (text(rule)) }
                    span { (words::number(count)) }
                    svg width="100%" height="4" aria-hidden="true" {
                        rect width={ ((count * 100 / most).max(1)) "%" } height="4" rx="2" {}
                    }
                }
            }
        }
    }
}

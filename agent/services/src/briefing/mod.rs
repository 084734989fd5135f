//! Briefings: several tools' reading at once, in one result and one card.

use chrono::{NaiveDate, TimeDelta, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calendar::{self, Event, EventRef};
use crate::clock::{Moment, day_in_words};
use crate::error::{Result, invalid};
use crate::mail::{self, Query};
use crate::output::{Written, card, texts};
use crate::tool::{Area, Call, Deed, Entry, Tool};
use crate::{Output, Services, memory, tasks, text, weather, web};

const MOST_PEOPLE: usize = 6;
const MOST_COMPANIES: usize = 2;
/// The first label of a domain that says nothing about where someone works.
const MAIL_PROVIDERS: &str = "126 163 aol comcast fastmail gmail gmx googlemail hey hotmail icloud \
    live mac mail me msn naver outlook pm proton protonmail qq web yahoo yandex ymail zoho";

pub(crate) const AREA: Area = Area {
    name: "briefings",
    cues: "brief, prep, day ahead, my day, good morning, catch me up, today look, tomorrow look, \
           ready for, rundown",
    lacks: |_| None,
    tools: &[Entry::of::<Day>(), Entry::of::<Meeting>()],
};

/// Nothing if the area is not set up. A failure is stated, and the rest goes on.
async fn section(
    services: &Services,
    area: &Area,
    heading: &str,
    lines: impl Future<Output = Result<Vec<String>>>,
) -> Vec<String> {
    if !services.has(area) {
        return Vec::new();
    }
    match lines.await {
        Ok(lines) if lines.is_empty() => vec![format!("{heading}: none")],
        Ok(lines) => [vec![format!("{heading}:")], lines].concat(),
        Err(error) => vec![format!("{heading}: not available, {error}")],
    }
}

fn present(services: &Services, title: String, lines: Vec<String>) -> Output {
    let output = Output::by_anyone(format!("{title}\n{}", lines.join("\n")));
    services.host.show(card(title, lines));
    output
}

#[derive(Deserialize, JsonSchema)]
struct Day {
    /// As 2026-03-09. Today by default.
    day: Option<String>,
}

impl Tool for Day {
    const NAME: &'static str = "briefing_day";
    const GATHERS: &[&str] = &["calendar_list", "task_list", "mail_search", "weather"];
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "Get the day ahead: events, open tasks, unread mail and weather.";
    type Plan = NaiveDate;

    async fn prepare(self, services: &Services) -> Result<Call<NaiveDate>> {
        let zone = services.zone();
        let day = self
            .day
            .map_or(Ok(zone.today()), |day| zone.parse_day(&day))?;
        Ok(Call::new("gather your day", day))
    }

    async fn run(day: NaiveDate, services: &Services) -> Result<Output> {
        let events = async { Ok(texts(calendar::lines(services, day, day).await?)) };
        let tasks = async {
            Ok(tasks::open(services)?
                .into_iter()
                .take(15)
                .map(|it| it.1)
                .collect())
        };
        let unread = async {
            Ok(mail::listings(services, &[Query::unread(5)])
                .await?
                .concat())
        };
        let weather = async {
            let ahead = u8::try_from((day - services.zone().today()).num_days());
            let (Some(place), Ok(ahead @ 0..14)) = (&services.settings.place, ahead) else {
                return Vec::new();
            };
            let report = weather::report(services, place, ahead + 1);
            section(services, &weather::AREA, "Weather", report).await
        };
        let sections = tokio::join!(
            section(services, &calendar::AREA, "Events", events),
            section(services, &tasks::AREA, "Open tasks", tasks),
            section(services, &mail::AREA, "Unread mail", unread),
            weather,
        );
        let lines = <[_; 4]>::from(sections).concat();
        Ok(present(services, day_in_words(day), lines))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Meeting {
    /// When it starts, as 2026-03-09T14:00. The next meeting by default.
    at: Option<String>,
    /// In place of `at`, a handle from calendar_list.
    event: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Preparing {
    event: EventRef,
    /// The only words that go to the search service.
    companies: Vec<String>,
}

impl Tool for Meeting {
    const NAME: &'static str = "briefing_meeting";
    const GATHERS: &[&str] = &["mail_search", "memory_recall", "web_search"];
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "Prepare for a meeting: the event, recent mail with each \
                                 attendee, memories and a search on their company.";
    type Plan = Preparing;

    fn lacks(services: &Services) -> Option<&'static str> {
        (!services.has(&calendar::AREA)).then_some("it needs the calendar")
    }

    fn looks_up(&self) -> Option<&'static str> {
        Some("calendar_list")
    }

    async fn prepare(self, services: &Services) -> Result<Call<Preparing>> {
        let event = match self.event {
            Some(handle) => calendar::current(services, &services.events.get(&handle)?).await?,
            None => meeting_at(services, self.at).await?,
        };
        let companies = if services.has(&web::AREA) {
            companies(&event.addresses(), mail::own_address(services).as_deref())
        } else {
            Vec::new()
        };
        let searched = companies.join(", ");
        let outbound = (!companies.is_empty()).then(|| web::host(services));
        let plan = Preparing {
            event: event.reference,
            companies,
        };
        Ok(Call::new("prepare for a meeting", plan)
            .outbound(outbound)
            .detail("Event", text::one_line(&event.title))
            .detail("Search for", searched))
    }

    async fn run(plan: Preparing, services: &Services) -> Result<Output> {
        let event = calendar::current(services, &plan.event).await?;
        let people = || event.people.iter().take(MOST_PEOPLE);
        let queries: Vec<_> = people()
            .flat_map(|it| Query::exchanged_with(&it.address))
            .collect();
        let mail = async { Ok(mail::listings(services, &queries).await?.concat()) };
        let topic: Vec<_> = people().map(|person| person.in_words()).collect();
        let topic = format!("{} with {}", event.title, topic.join(", "));
        let searches = plan.companies.iter().map(|domain| async move {
            let query = format!("{domain} company");
            section(
                services,
                &web::AREA,
                domain,
                web::brief_search(services, &query),
            )
            .await
        });
        let (mail, memories, searches) = tokio::join!(
            section(services, &mail::AREA, "Recent mail", mail),
            section(services, &memory::AREA, "Memories", async {
                memory::recall(services, &topic).await.map(texts)
            }),
            futures::future::join_all(searches),
        );
        let handle = services.events.name(&event.reference);
        let mut lines = vec![format!("{handle} | {}", event.line(services.zone()))];
        if !event.notes.trim().is_empty() {
            lines.push(format!(
                "Notes: {}",
                text::shorten(&text::one_line(&event.notes), 1500)
            ));
        }
        lines.extend([mail, memories, searches.concat()].concat());
        Ok(present(
            services,
            format!("Before {}", text::one_line(&event.title)),
            lines,
        ))
    }
}

/// The one that starts at that time, or else is under way; with no time, the next to start.
async fn meeting_at(services: &Services, at: Option<String>) -> Result<Event> {
    let zone = services.zone();
    let (from, within) = match at.map(|at| zone.parse(&at)).transpose()? {
        Some(Moment::At(at)) => (at, TimeDelta::minutes(30)),
        Some(Moment::Day(day)) => (zone.midnight(day), TimeDelta::days(1)),
        None => (Utc::now(), TimeDelta::days(7)),
    };
    let events = calendar::between(services, from..from + within)
        .await?
        .events;
    let meetings = events.into_iter().filter(Event::is_a_meeting);
    let meeting = meetings.min_by_key(|event| zone.start_of(event.span.start) < from);
    meeting.ok_or_else(|| invalid("no meeting was found then"))
}

/// The attendees' mail domains, without the user's own and the public providers'.
fn companies(addresses: &[String], own: Option<&str>) -> Vec<String> {
    let domain = |address: &str| Some(address.rsplit_once('@')?.1.to_lowercase());
    let mut companies = Vec::new();
    for company in addresses.iter().filter_map(|address| domain(address)) {
        let first_label = company.split('.').next().unwrap_or_default();
        let is_provider = MAIL_PROVIDERS
            .split_whitespace()
            .any(|it| it == first_label)
            || company.ends_with("calendar.google.com");
        let is_own = own.and_then(domain).is_some_and(|own| own == company);
        if !is_provider && !is_own && !companies.contains(&company) {
            companies.push(company);
        }
    }
    companies.truncate(MOST_COMPANIES);
    companies
}

#[cfg(test)]
mod tests;

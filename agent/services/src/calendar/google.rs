//! Google Calendar's REST API, on the account's primary calendar.

use std::ops::Range;

use async_trait::async_trait;
use chrono::NaiveDate;
use reqwest::header::IF_MATCH;
use reqwest::{Method, RequestBuilder, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::event::{
    Calendar, Change, Event, EventRef, Listing, NewEvent, Part, Person, Scope, Span, Target,
    changed_meanwhile, distinct, gone,
};
use super::oauth::{self, Grant};
use crate::clock::{Instant, Moment, Zone};
use crate::error::{Attempt, Result, failed};
use crate::http::{self, Http, Kind, Reply};
use crate::secret::Secret;
use crate::settings::Endpoints;

const SERVICE: &str = "Google Calendar";
const MOST_PAGES: usize = 40;

/// A refresh token, and the access token that it last gave.
type TokenCache = Mutex<Option<(Secret, Secret)>>;

pub(super) struct Google<'a> {
    pub(super) http: &'a Http,
    pub(super) endpoints: &'a Endpoints,
    pub(super) token: &'a TokenCache,
    pub(super) grant: Grant,
    pub(super) local: Zone,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    #[serde(default)]
    items: Vec<Value>,
    next_page_token: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Item {
    id: String,
    etag: String,
    status: String,
    event_type: String,
    guests_can_modify: bool,
    summary: String,
    location: String,
    description: String,
    start: Time,
    end: Time,
    recurring_event_id: Option<String>,
    original_start_time: Time,
    organizer: Value,
    /// Kept whole, since a patch replaces the array and must not lose their answers.
    attendees: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Time {
    date: Option<NaiveDate>,
    date_time: Option<Instant>,
    time_zone: Option<String>,
}

impl Time {
    fn moment(&self) -> Option<Moment> {
        self.date_time
            .map(Moment::At)
            .or(self.date.map(Moment::Day))
    }
}

impl Item {
    fn people(&self) -> impl Iterator<Item = Person> {
        let everyone = self.attendees.iter().chain([&self.organizer]);
        everyone
            .filter(|person| person["self"] != true)
            .filter_map(|person| {
                Some(Person {
                    name: person["displayName"].as_str().map(str::to_owned),
                    address: person["email"].as_str()?.to_owned(),
                })
            })
    }

    fn part(&self) -> Part {
        let has_declined = |it: &Value| it["self"] == true && it["responseStatus"] == "declined";
        match self.event_type.as_str() {
            "workingLocation" => Part::Marker("a working location"),
            "focusTime" => Part::Marker("focus time"),
            "outOfOffice" => Part::Marker("time away"),
            _ if self.attendees.iter().any(has_declined) => Part::Declined,
            _ if self.organizer.is_object()
                && self.organizer["self"] != true
                && !self.guests_can_modify =>
            {
                Part::Guest
            }
            _ => Part::Host,
        }
    }

    fn event(self) -> Option<Event> {
        Some(Event {
            part: self.part(),
            people: distinct(self.people()),
            span: Span {
                start: self.start.moment()?,
                end: self.end.moment()?,
            },
            reference: EventRef {
                id: self.id,
                series: self.recurring_event_id,
                occurrence: self.original_start_time.moment(),
            },
            version: self.etag,
            title: self.summary,
            location: self.location,
            notes: self.description,
            zone_unknown: false,
        })
    }
}

/// Reads from the calendar once, which fails if the project has not enabled the API.
pub(crate) async fn try_grant(http: &Http, endpoints: &Endpoints, grant: Grant) -> Result<Grant> {
    let google = Google {
        http,
        endpoints,
        token: &TokenCache::default(),
        grant,
        local: Zone(chrono_tz::UTC),
    };
    google
        .call(Method::GET, None, |request| {
            request.query(&[("maxResults", 1)])
        })
        .await?;
    Ok(google.grant)
}

impl Google<'_> {
    /// Calls `events` or one event. A 401 means that nothing was done, so it refreshes once.
    async fn call(
        &self,
        method: Method,
        event: Option<&str>,
        complete: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Reply> {
        let events = self
            .endpoints
            .google_calendar
            .at(&["calendars", "primary", "events"]);
        let url = events.at(event.as_slice());
        let kind = if method == Method::GET {
            Kind::Read
        } else {
            Kind::Write
        };
        let mut refresh = false;
        let reply = loop {
            let token = self.access_token(refresh).await?;
            let mut request = self.http.request(method.clone(), &url).await?;
            if kind == Kind::Write {
                // The gate has named every guest, and `none` can lose their copies.
                request = request.query(&[("sendUpdates", "all")]);
            }
            let request = complete(request.bearer_auth(token.expose()));
            let reply = http::send(SERVICE, kind, request).await?;
            if reply.status != StatusCode::UNAUTHORIZED || refresh {
                break reply;
            }
            refresh = true;
        };
        match reply.status {
            StatusCode::NOT_FOUND | StatusCode::GONE if event.is_some() => Err(gone()),
            StatusCode::PRECONDITION_FAILED => Err(changed_meanwhile()),
            _ => reply.accepted(SERVICE, "/error/message"),
        }
    }

    async fn access_token(&self, refresh: bool) -> Result<Secret> {
        let mut cached = self.token.lock().await;
        if let Some((grant, token)) = &*cached
            && grant.expose() == self.grant.refresh_token.expose()
            && !refresh
        {
            return Ok(token.clone());
        }
        let token = oauth::access_token(self.http, self.endpoints, &self.grant).await?;
        *cached = Some((self.grant.refresh_token.clone(), token.clone()));
        Ok(token)
    }

    async fn item(&self, id: &str) -> Result<Item> {
        let reply = self.call(Method::GET, Some(id), |request| request).await?;
        let item: Item = reply.json(SERVICE)?;
        if item.status == "cancelled" {
            return Err(gone());
        }
        Ok(item)
    }
}

#[async_trait]
impl Calendar for Google<'_> {
    async fn list(&self, range: &Range<Instant>) -> Result<Listing> {
        // A day's margin, since Google places all-day events in the calendar's own zone.
        let day = chrono::TimeDelta::days(1);
        let mut query = json!({
            "singleEvents": true,
            "timeMin": range.start - day,
            "timeMax": range.end + day,
        });
        let mut listing = Listing::default();
        for _ in 0..MOST_PAGES {
            let reply = self
                .call(Method::GET, None, |request| request.query(&query))
                .await?;
            let page: Page = reply.json(SERVICE)?;
            for item in page
                .items
                .into_iter()
                .filter(|item| item["status"] != "cancelled")
            {
                match Item::deserialize(item).ok().and_then(Item::event) {
                    Some(event) => listing.events.push(event),
                    None => listing.unreadable += 1,
                }
            }
            // A page may be empty while more remain.
            match page.next_page_token {
                Some(token) => query["pageToken"] = token.into(),
                None => return Ok(listing),
            }
        }
        Err(failed("there are too many events; ask for fewer days"))
    }

    async fn get(&self, wanted: &EventRef, scope: Scope) -> Result<Event> {
        let event = self.item(&wanted.id).await?.event();
        let mut event = event.ok_or_else(|| failed("the event has no start"))?;
        if let (Scope::Whole, Some(series)) = (scope, &wanted.series) {
            let series = self.item(series).await?;
            event.people = distinct(event.people.into_iter().chain(series.people()));
            event.version = series.etag;
        }
        Ok(event)
    }

    async fn create(&self, event: &NewEvent) -> Result<String> {
        let attendees: Vec<_> = event
            .attendees
            .iter()
            .map(|to| json!({"email": to}))
            .collect();
        let rules: Vec<_> = event
            .repeat
            .iter()
            .map(|rule| format!("RRULE:{rule}"))
            .collect();
        let body = without_nulls(json!({
            "summary": event.title,
            "location": event.location,
            "description": event.notes,
            "start": without_nulls(time(event.span.start, event.zone)),
            "end": without_nulls(time(event.span.end, event.zone)),
            "recurrence": (!rules.is_empty()).then_some(rules),
            "attendees": attendees,
        }));
        let created = self
            .call(Method::POST, None, |request| request.json(&body))
            .await?;
        Ok(created.json::<Item>(SERVICE)?.id)
    }

    async fn home(&self) -> Result<String> {
        Ok("your main calendar".into())
    }

    /// As a patch that sets it all. A deleted event stays as a cancelled one, which a patch revives.
    async fn content(&self, id: &str) -> Result<Option<String>> {
        let event: Value = match self.call(Method::GET, Some(id), |request| request).await {
            Err(crate::Error::Invalid(_)) => return Ok(None),
            reply => reply?.json(SERVICE)?,
        };
        let time = |end: &str| {
            Value::from_iter(
                ["date", "dateTime", "timeZone"].map(|key| (key, event[end][key].clone())),
            )
        };
        let content = json!({
            "status": event["status"].as_str().unwrap_or("confirmed"),
            "summary": event["summary"], "location": event["location"], "description": event["description"],
            "start": time("start"), "end": time("end"),
        });
        Ok((event["status"] != "cancelled").then(|| content.to_string()))
    }

    async fn set_content(&self, id: &str, content: Option<&str>) -> Result<()> {
        let now: Item = self
            .call(Method::GET, Some(id), |request| request)
            .await?
            .json(SERVICE)?;
        let patch: Option<Value> = content
            .map(serde_json::from_str)
            .transpose()
            .could_not("read what was kept")?;
        let method = if patch.is_some() {
            Method::PATCH
        } else {
            Method::DELETE
        };
        let complete = |request: RequestBuilder| {
            patch
                .iter()
                .fold(request.header(IF_MATCH, &now.etag), RequestBuilder::json)
        };
        self.call(method, Some(id), complete).await.map(drop)
    }

    async fn change(&self, target: &Target, change: &Change) -> Result<()> {
        let id = self.written_id(target);
        let item = self.item(id).await?;
        let mut body = without_nulls(json!({
            "summary": change.title,
            "location": change.location,
            "description": change.notes,
        }));
        if let Some(mut span) = change.span {
            let zone = item.start.time_zone.clone().map(Zone::try_from).transpose();
            let zone = zone
                .could_not("read the event's time zone")?
                .unwrap_or(self.local);
            if let (Scope::Whole, Some(occurrence)) = (target.scope, target.event.occurrence) {
                let first = item.start.moment().ok_or_else(gone)?;
                span = span.for_series(first, occurrence, &zone.0)?;
            }
            (body["start"], body["end"]) = (time(span.start, zone), time(span.end, zone));
        }
        if !change.invite.is_empty() || !change.uninvite.is_empty() {
            let stays = |guest: &Value| !guest["email"].as_str().is_some_and(|to| change.drops(to));
            let invited = change.invite.iter().map(|to| json!({"email": to}));
            body["attendees"] = item
                .attendees
                .into_iter()
                .filter(stays)
                .chain(invited)
                .collect();
        }
        let complete =
            |request: RequestBuilder| request.header(IF_MATCH, &target.version).json(&body);
        self.call(Method::PATCH, Some(id), complete).await.map(drop)
    }

    async fn delete(&self, target: &Target) -> Result<()> {
        let complete = |request: RequestBuilder| request.header(IF_MATCH, &target.version);
        self.call(Method::DELETE, Some(self.written_id(target)), complete)
            .await
            .map(drop)
    }
}

/// In a patch, the nulls clear the other form.
fn time(moment: Moment, zone: Zone) -> Value {
    match moment {
        Moment::Day(day) => json!({"date": day, "dateTime": null, "timeZone": null}),
        Moment::At(instant) => {
            let time = instant.with_timezone(&zone.0).to_rfc3339();
            json!({"date": null, "dateTime": time, "timeZone": zone})
        }
    }
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

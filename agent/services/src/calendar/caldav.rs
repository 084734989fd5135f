//! CalDAV: finding an account's calendars, and reading and writing their resources.

use std::ops::Range;

use async_trait::async_trait;
use calcard::icalendar::ICalendar;
use chrono::TimeDelta;
use reqwest::header::{CONTENT_TYPE, IF_MATCH, IF_NONE_MATCH};
use reqwest::{Method, RequestBuilder, StatusCode};
use roxmltree::{Document, Node};
use serde::{Deserialize, Serialize};

use super::event::{
    Calendar, Change, Event, EventRef, Listing, NewEvent, Scope, Target, changed_meanwhile,
    distinct, gone,
};
use super::ical::Resource;
use super::ical_edit::new_calendar;
use crate::clock::{Instant, Zone};
use crate::error::{Attempt, Result, failed, invalid};
use crate::http::{self, Endpoint, Http, Kind, Reply};
use crate::secret::{Secret, random_token};

const SERVICE: &str = "the calendar server";
const NAMESPACES: &str = r#"xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav""#;

#[derive(Serialize, Deserialize)]
pub(crate) struct Account {
    user: String,
    password: Secret,
    own_address: Option<String>,
    /// Where the server lists the calendars. Without it, that is the folder that holds the first.
    #[serde(default)]
    home: Option<Endpoint>,
    /// As they were when the account was connected. New events go to the first.
    pub(crate) calendars: Vec<Collection>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Collection {
    pub(crate) name: String,
    url: Endpoint,
    #[serde(default)]
    pub(crate) is_read_only: bool,
    /// Whether anyone else sees it.
    #[serde(default)]
    is_shared: bool,
}

pub(super) struct CalDav<'a> {
    pub(super) http: &'a Http,
    pub(super) account: Account,
    pub(super) local: Zone,
}

/// Goes from any URL on the server to the user's calendars, as RFC 6764 and RFC 4791 describe.
pub(crate) async fn discover(
    http: &Http,
    start: &Endpoint,
    user: String,
    password: Secret,
) -> Result<Account> {
    let own_address = user.contains('@').then(|| user.clone());
    let account = Account {
        user,
        password,
        own_address,
        home: None,
        calendars: Vec::new(),
    };
    let local = Zone(chrono_tz::UTC);
    let mut dav = CalDav {
        http,
        account,
        local,
    };
    let principal = match dav.principal(start).await {
        Ok(principal) => principal,
        Err(error) => {
            let well_known = start.follow("/.well-known/caldav")?;
            dav.principal(&well_known).await.map_err(|_| error)?
        }
    };
    let wanted = "<C:calendar-home-set/><C:calendar-user-address-set/><C:schedule-inbox-URL/>";
    let (base, xml) = dav.properties(&principal, "0", wanted).await?;
    let document = parse(&xml)?;
    let home = hrefs(document.root(), "calendar-home-set").next();
    let home = base.follow(home.ok_or_else(|| failed("the server has no calendars for you"))?)?;
    let addresses = hrefs(document.root(), "calendar-user-address-set");
    let addresses: Vec<_> = addresses
        .filter_map(|href| href.strip_prefix("mailto:"))
        .collect();
    if !addresses.is_empty() && !addresses.contains(&dav.account.user.as_str()) {
        dav.account.own_address = Some(addresses[0].to_owned());
    }

    let mut default = None;
    if let Some(inbox) = hrefs(document.root(), "schedule-inbox-URL").next()
        && let Ok((base, xml)) = dav
            .properties(
                &base.follow(inbox)?,
                "0",
                "<C:schedule-default-calendar-URL/>",
            )
            .await
    {
        default = hrefs(parse(&xml)?.root(), "schedule-default-calendar-URL")
            .next()
            .map(|href| base.follow(href))
            .transpose()?;
    }
    let mut calendars = dav.calendars_in(&home).await?;
    let is_default = |it: &Collection| {
        default
            .as_ref()
            .is_some_and(|default| is_same(default, &it.url))
    };
    calendars.sort_by_key(|it| {
        (
            it.is_read_only,
            !is_default(it),
            it.is_shared,
            it.name.clone(),
        )
    });
    if calendars.is_empty() {
        return Err(failed(
            "the account has no calendar for events; create one first",
        ));
    }
    Ok(Account {
        home: Some(home),
        calendars,
        ..dav.account
    })
}

fn is_same(one: &Endpoint, two: &Endpoint) -> bool {
    one.url().path().trim_end_matches('/') == two.url().path().trim_end_matches('/')
}

impl CalDav<'_> {
    async fn calendars_in(&self, home: &Endpoint) -> Result<Vec<Collection>> {
        let wanted = "<resourcetype/><displayname/><current-user-privilege-set/><owner/><current-user-principal/><C:supported-calendar-component-set/>";
        let (base, xml) = self.properties(home, "1", wanted).await?;
        let mut calendars = Vec::new();
        for response in named(parse(&xml)?.root(), "response") {
            let has = |name| named(response, name).next().is_some();
            let kinds: Vec<_> = named(response, "comp")
                .filter_map(|it| it.attribute("name"))
                .collect();
            let [owner, user] = ["owner", "current-user-principal"].map(|name| {
                hrefs(response, name)
                    .next()
                    .map(|it| it.trim_end_matches('/'))
            });
            if has("calendar") && (kinds.is_empty() || kinds.contains(&"VEVENT")) {
                let href = text_of(response, "href").unwrap_or_default();
                calendars.push(Collection {
                    name: text_of(response, "displayname").unwrap_or(href).to_owned(),
                    url: base.follow(href)?,
                    is_read_only: has("privilege")
                        && !["all", "write", "write-content", "bind"]
                            .into_iter()
                            .any(has),
                    is_shared: has("shared")
                        || has("shared-owner")
                        || owner.zip(user).is_some_and(|(owner, user)| owner != user),
                });
            }
        }
        Ok(calendars)
    }

    fn chosen(&self) -> Result<&Collection> {
        self.account
            .calendars
            .first()
            .ok_or_else(|| invalid("the account has no calendar"))
    }

    /// As they are now.
    async fn calendars(&self) -> Result<Vec<Collection>> {
        match &self.account.home {
            Some(home) => self.calendars_in(home).await,
            None => {
                self.calendars_in(&self.chosen()?.url.at(&["event"]).follow("..")?)
                    .await
            }
        }
    }

    async fn request(&self, method: &str, to: &Endpoint) -> Result<RequestBuilder> {
        let method = Method::from_bytes(method.as_bytes()).could_not("name the method")?;
        let Account { user, password, .. } = &self.account;
        let request = self.http.request(method, to).await?;
        Ok(request.basic_auth(user, Some(password.expose())))
    }

    /// Returns the reply, and the URL that gave it.
    async fn query(
        &self,
        method: &str,
        to: &Endpoint,
        depth: &str,
        body: String,
    ) -> Result<(Endpoint, String)> {
        let mut to = to.clone();
        for _ in 0..5 {
            let request = self.request(method, &to).await?.header("Depth", depth);
            let request = request.header(CONTENT_TYPE, "application/xml; charset=utf-8");
            let reply = http::send(SERVICE, Kind::Read, request.body(body.clone())).await?;
            match reply.header("location") {
                Some(location) if reply.status.is_redirection() => to = to.follow(location)?,
                _ => return Ok((to, text(accepted(reply)?)?)),
            }
        }
        Err(failed("the calendar server redirects in circles"))
    }

    async fn properties(
        &self,
        of: &Endpoint,
        depth: &str,
        wanted: &str,
    ) -> Result<(Endpoint, String)> {
        let body = format!("<propfind {NAMESPACES}><prop>{wanted}</prop></propfind>");
        self.query("PROPFIND", of, depth, body).await
    }

    async fn principal(&self, at: &Endpoint) -> Result<Endpoint> {
        let (base, xml) = self
            .properties(at, "0", "<current-user-principal/>")
            .await?;
        let document = parse(&xml)?;
        let principal = hrefs(document.root(), "current-user-principal").next();
        base.follow(principal.ok_or_else(|| failed("that is not a CalDAV server"))?)
    }

    fn resource(&self, url: &Endpoint, version: &str, text: &str) -> Result<Resource> {
        Ok(Resource {
            calendar: ICalendar::parse(text).map_err(|_| failed("the event is not readable"))?,
            url: url.url().to_string(),
            version: version.to_owned(),
            local: self.local,
            own_address: self.account.own_address.clone(),
        })
    }

    async fn fetch(&self, event: &EventRef) -> Result<Resource> {
        let url = event.id.parse()?;
        let reply = http::send(SERVICE, Kind::Read, self.request("GET", &url).await?).await?;
        if reply.status == StatusCode::NOT_FOUND {
            return Err(gone());
        }
        let reply = accepted(reply)?;
        let version = reply
            .header("etag")
            .ok_or_else(|| failed("the event has no ETag"));
        // A compressing proxy weakens the tag, and `If-Match` takes only strong ones.
        let version = version?.trim_start_matches("W/").to_owned();
        self.resource(&url, &version, &text(reply)?)
    }

    /// Replaces the target's resource, or with `None` deletes it.
    async fn write(&self, target: &Target, content: Option<&Resource>) -> Result<()> {
        let url = target.event.id.parse()?;
        let request = match content {
            Some(resource) => self.put(&url, resource.calendar.to_string()).await?,
            None => self.request("DELETE", &url).await?,
        };
        let request = request.header(IF_MATCH, &target.version);
        accepted(http::send(SERVICE, Kind::Write, request).await?).map(drop)
    }

    async fn put(&self, url: &Endpoint, calendar: String) -> Result<RequestBuilder> {
        let request = self.request("PUT", url).await?;
        Ok(request
            .header(CONTENT_TYPE, "text/calendar; charset=utf-8")
            .body(calendar))
    }
}

#[async_trait]
impl Calendar for CalDav<'_> {
    async fn list(&self, range: &Range<Instant>) -> Result<Listing> {
        // A day's margin, since the server places all-day and floating events in its own zone.
        let (start, end) = (
            range.start - TimeDelta::days(1),
            range.end + TimeDelta::days(1),
        );
        let [start, end] = [start, end].map(|instant| instant.format("%Y%m%dT%H%M%SZ").to_string());
        let body = format!(
            r#"<C:calendar-query {NAMESPACES}><prop><getetag/><C:calendar-data/></prop>
            <C:filter><C:comp-filter name="VCALENDAR"><C:comp-filter name="VEVENT">
            <C:time-range start="{start}" end="{end}"/>
            </C:comp-filter></C:comp-filter></C:filter></C:calendar-query>"#
        );
        let calendars = self.calendars().await?;
        let queries = calendars
            .iter()
            .map(|calendar| self.query("REPORT", &calendar.url, "1", body.clone()));
        let mut listing = Listing::default();
        for (base, xml) in futures::future::try_join_all(queries).await? {
            for response in named(parse(&xml)?.root(), "response") {
                let Some(data) = text_of(response, "calendar-data") else {
                    continue;
                };
                let url = base.follow(text_of(response, "href").unwrap_or_default())?;
                let version = text_of(response, "getetag").unwrap_or_default();
                let resource = self.resource(&url, version, data);
                match resource.and_then(|resource| resource.events(range.end)) {
                    Ok(events) => listing.events.extend(events),
                    Err(_) => listing.unreadable += 1,
                }
            }
        }
        Ok(listing)
    }

    async fn get(&self, wanted: &EventRef, _scope: Scope) -> Result<Event> {
        let resource = self.fetch(wanted).await?;
        let horizon = wanted.occurrence.map(|start| self.local.start_of(start));
        let mut events = resource.events(horizon.unwrap_or_default())?.into_iter();
        let mut event = events
            .find(|event| event.reference == *wanted)
            .ok_or_else(gone)?;
        // A write replaces the whole resource, and the server may tell anyone who is in it.
        let everyone = resource
            .vevents()
            .flat_map(|(_, event)| resource.people(event));
        event.people = distinct(everyone);
        Ok(event)
    }

    async fn create(&self, event: &NewEvent) -> Result<String> {
        let uid = random_token()?;
        let calendar = new_calendar(event, &uid, self.account.own_address.as_deref())?;
        let (home, now) = (self.chosen()?, self.calendars().await?);
        if !now
            .iter()
            .any(|it| is_same(&it.url, &home.url) && !it.is_read_only)
        {
            return Err(failed(
                "the calendar for new events has gone, or takes none; run `hushgate connect calendar` to choose another",
            ));
        }
        let url = home.url.at(&[&format!("{uid}.ics")]);
        let request = self.put(&url, calendar).await?.header(IF_NONE_MATCH, "*");
        accepted(http::send(SERVICE, Kind::Write, request).await?)?;
        Ok(url.url().to_string())
    }

    async fn home(&self) -> Result<String> {
        Ok(self.chosen()?.name.clone())
    }

    async fn content(&self, id: &str) -> Result<Option<String>> {
        match http::send(
            SERVICE,
            Kind::Read,
            self.request("GET", &id.parse()?).await?,
        )
        .await?
        {
            reply if reply.status == StatusCode::NOT_FOUND => Ok(None),
            reply => text(accepted(reply)?).map(Some),
        }
    }

    async fn set_content(&self, id: &str, content: Option<&str>) -> Result<()> {
        let request = match content {
            Some(content) => self.put(&id.parse()?, content.to_owned()).await?,
            None => self.request("DELETE", &id.parse()?).await?,
        };
        accepted(http::send(SERVICE, Kind::Write, request).await?).map(drop)
    }

    async fn change(&self, target: &Target, change: &Change) -> Result<()> {
        let mut resource = self.fetch(&target.event).await?;
        resource.change(target, change)?;
        self.write(target, Some(&resource)).await
    }

    async fn delete(&self, target: &Target) -> Result<()> {
        let (Scope::Occurrence, Some(occurrence)) = (target.scope, target.event.occurrence) else {
            return self.write(target, None).await;
        };
        let mut resource = self.fetch(&target.event).await?;
        let any_left = resource.exclude(occurrence)?;
        self.write(target, any_left.then_some(&resource)).await
    }
}

fn accepted(reply: Reply) -> Result<Reply> {
    match reply.status {
        StatusCode::UNAUTHORIZED => Err(failed(
            "the calendar server refused the user name or password",
        )),
        StatusCode::PRECONDITION_FAILED => Err(changed_meanwhile()),
        _ => reply.accepted(SERVICE, "/message"),
    }
}

fn text(reply: Reply) -> Result<String> {
    String::from_utf8(reply.body).could_not("read the calendar server's reply")
}

fn parse(xml: &str) -> Result<Document<'_>> {
    Document::parse(xml).could_not("read the reply as CalDAV")
}

fn named<'a, 'x>(under: Node<'a, 'x>, name: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    under
        .descendants()
        .filter(move |node| node.tag_name().name() == name)
}

fn text_of<'a>(under: Node<'a, '_>, name: &'static str) -> Option<&'a str> {
    named(under, name)
        .find_map(|node| node.text())
        .map(str::trim)
}

fn hrefs<'a>(under: Node<'a, '_>, property: &'static str) -> impl Iterator<Item = &'a str> {
    let links = named(under, property).flat_map(|property| named(property, "href"));
    links.filter_map(|link| link.text()).map(str::trim)
}

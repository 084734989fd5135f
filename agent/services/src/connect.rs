//! Connecting accounts. Each is tried first, and then kept sealed under the owner's key.
//!
//! This is for the user's own commands. No tool reaches it.

use std::path::Path;

use hushgate_audit::Keys;

use crate::calendar::{self, caldav, oauth};
use crate::error::{Result, invalid};
use crate::http::Http;
pub use crate::mail::account::known_mail_servers;
use crate::mail::account::{Account, Server};
use crate::programs::Programs;
pub use crate::secret::Secret;
use crate::store::Store;
use crate::{Error, Settings, mail, web};

/// What a mail account needs.
pub struct MailLogin {
    /// The address that mail is sent from.
    pub address: String,
    /// The sender's name.
    pub name: Option<String>,
    /// The name to sign in with, if it is not the address.
    pub user: Option<String>,
    /// The password, usually one made for this app.
    pub password: Secret,
    /// `HOST`, `imaps://HOST:PORT`, or `imap://HOST:PORT` for STARTTLS.
    pub imap: String,
    /// `HOST`, `smtps://HOST:PORT`, or `smtp://HOST:PORT` for STARTTLS.
    pub smtp: String,
}

/// What a CalDAV account needs.
pub struct CalDavLogin {
    /// Any address on the server, or `icloud` or `fastmail`.
    pub server: String,
    /// The name to sign in with.
    pub user: String,
    /// The password, usually one made for this app.
    pub password: Secret,
    /// The calendar for new events. By default the server's own choice, or else one of the user's alone.
    pub calendar: Option<String>,
}

/// Something that can be connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Service {
    /// The mail account.
    Mail,
    /// The calendar account.
    Calendar,
    /// The Tavily key.
    Web,
}

/// One user's accounts. A failed attempt leaves the old account as it was.
pub struct Accounts {
    store: Store,
    http: Http,
    settings: Settings,
}

impl Accounts {
    /// Opens the store in Hushgate's folder.
    pub fn open(state: &Path, keys: Keys, settings: Settings) -> Result<Self, Error> {
        Ok(Self {
            store: Store::open(state, keys)?,
            http: Http::default(),
            settings,
        })
    }

    /// Signs in to both servers, sending no mail.
    pub async fn mail(&self, login: MailLogin) -> Result<(), Error> {
        let address = login.address.trim().parse::<lettre::Address>();
        let not_an_address = |_| invalid(format!("`{}` is not a mail address", login.address));
        let address = address.map_err(not_an_address)?.to_string();
        let account = Account {
            user: login.user.unwrap_or_else(|| address.clone()),
            address,
            name: login.name.map(|name| crate::text::one_line(&name)),
            password: login.password,
            imap: Server::imap(&login.imap)?,
            smtp: Server::smtp(&login.smtp)?,
        };
        mail::try_account(&account).await?;
        self.store.replace(Some(&account)).map(drop)
    }

    /// Returns the calendars' names. New events go to the first.
    pub async fn caldav(&self, login: CalDavLogin) -> Result<Vec<String>, Error> {
        let server = match login.server.trim() {
            name if name.eq_ignore_ascii_case("icloud") => "https://caldav.icloud.com".to_owned(),
            name if name.eq_ignore_ascii_case("fastmail") => {
                "https://caldav.fastmail.com".to_owned()
            }
            url if url.contains("://") => url.to_owned(),
            host => format!("https://{host}"),
        };
        let server = server.parse()?;
        let mut account = caldav::discover(&self.http, &server, login.user, login.password).await?;
        let names = |account: &caldav::Account| -> Vec<_> {
            account
                .calendars
                .iter()
                .map(|calendar| calendar.name.clone())
                .collect()
        };
        if let Some(wanted) = login.calendar {
            let all = names(&account);
            let chosen = all
                .iter()
                .position(|name| name.to_lowercase() == wanted.to_lowercase());
            let unknown = || {
                invalid(format!(
                    "no calendar is called {wanted}; there are {}",
                    all.join(", ")
                ))
            };
            account.calendars[..=chosen.ok_or_else(unknown)?].rotate_right(1);
            if account.calendars[0].is_read_only {
                return Err(invalid(format!("{wanted} is read-only")));
            }
        }
        let names = names(&account);
        self.store
            .replace(Some(&calendar::Account::CalDav(account)))?;
        Ok(names)
    }

    /// Signs in with the user's own OAuth client. `show` gets the page to visit, which is also
    /// opened in the browser if `open_browser` is set.
    pub async fn google(
        &self,
        client_id: String,
        client_secret: Secret,
        open_browser: bool,
        show: impl FnOnce(&str),
    ) -> Result<(), Error> {
        let client = oauth::Client {
            id: client_id,
            secret: client_secret,
        };
        let visit = async |page: &url::Url| {
            show(page.as_str());
            if open_browser {
                // The page has been shown, so the user can open it themselves.
                let _ = Programs::of_this_system().open(page.as_str()).await;
            }
        };
        let endpoints = &self.settings.endpoints;
        let grant = oauth::sign_in(&self.http, endpoints, client, visit).await?;
        let grant = calendar::google::try_grant(&self.http, endpoints, grant).await?;
        self.store
            .replace(Some(&calendar::Account::Google(grant)))
            .map(drop)
    }

    /// Makes one search with a Tavily key.
    pub async fn web(&self, key: Secret) -> Result<(), Error> {
        let key = web::Key(key);
        web::try_key(&self.http, &self.settings.endpoints.tavily, &key).await?;
        self.store.replace(Some(&key)).map(drop)
    }

    /// Erases what is kept for a service, and says whether there was anything.
    pub fn remove(&self, service: Service) -> Result<bool, Error> {
        match service {
            Service::Mail => self.store.replace::<Account>(None),
            Service::Calendar => self.store.replace::<calendar::Account>(None),
            Service::Web => self.store.replace::<web::Key>(None),
        }
    }
}

//! Where the user's mail is: on the servers of a connected account, or else in a Mac's Mail.

use super::account::Account;
use super::apple::MailApp;
use super::imap::{Imap, in_time};
use super::incoming::Incoming;
use super::query::Query;
use super::received::{Fetched, MailRef};
use crate::Services;
use crate::error::{Result, invalid};

pub(super) const CONNECT: &str = "no mail account is connected; run `hushgate connect mail`";
/// How many more mails than were asked for are fetched to be searched again.
const MOST_SIFTED: usize = 40;

pub(super) enum Post<'a> {
    Servers(Box<Account>),
    App(MailApp<'a>),
}

impl<'a> Post<'a> {
    /// To address a mail from.
    pub(super) fn of(services: &'a Services) -> Result<Self> {
        match services.store.only()? {
            Some(account) => Ok(Self::Servers(Box::new(account))),
            None if services.programs.is_mac() => Ok(Self::App(MailApp(services))),
            None => Err(invalid(CONNECT)),
        }
    }

    /// To read or to write.
    pub(super) fn open(services: &'a Services) -> Result<Self> {
        services.may_read("mail")?;
        Self::of(services)
    }

    /// `None` leaves the choice to Mail.
    pub(super) fn address(&self) -> Option<String> {
        match self {
            Self::Servers(account) => Some(account.address.clone()),
            Self::App(_) => None,
        }
    }

    /// The user's address that a mail came to, or from.
    pub(super) async fn address_in(&self, mail: &Incoming<'_>) -> Result<Option<String>> {
        match self {
            Self::Servers(_) => Ok(self.address()),
            Self::App(app) => Ok(app
                .addresses()
                .await?
                .into_iter()
                .find(|own| mail.involves(own))),
        }
    }

    pub(super) async fn read(&self, mail: &MailRef) -> Result<Fetched> {
        match self {
            Self::Servers(account) => {
                in_time(async { Imap::sign_in(account).await?.read(mail).await }).await
            }
            Self::App(app) => app.read(mail, true).await,
        }
    }

    pub(super) async fn headers(&self, mail: &MailRef) -> Result<Fetched> {
        match self {
            Self::Servers(account) => {
                in_time(async { Imap::sign_in(account).await?.headers(mail).await }).await
            }
            Self::App(app) => app.read(mail, false).await,
        }
    }

    /// For each query the newest matches, and how many there are.
    pub(super) async fn find(
        &self,
        queries: &[Query],
        services: &Services,
    ) -> Result<Vec<(Vec<Fetched>, usize)>> {
        let is_by_words = |query: &Query| query.terms().iter().any(|(_, words)| !words.is_empty());
        let most = |query: &Query| {
            usize::from(query.limit) + if is_by_words(query) { MOST_SIFTED } else { 0 }
        };
        let mut all = Vec::new();
        match self {
            Self::Servers(account) => {
                in_time(async {
                    let mut imap = Imap::sign_in(account).await?;
                    for query in queries {
                        all.push(
                            imap.search(
                                query.folder,
                                &query.criteria(),
                                most(query),
                                !query.terms()[0].1.is_empty(),
                            )
                            .await?,
                        );
                    }
                    Ok(())
                })
                .await?
            }
            Self::App(app) => {
                for query in queries {
                    all.push(app.search(query, most(query)).await?);
                }
            }
        }
        // A server matches any piece of a value, which would let a model spell one out, so what it
        // finds is searched again here.
        for (query, (found, total)) in queries.iter().zip(&mut all) {
            for (key, words) in query.terms().iter().filter(|(_, words)| !words.is_empty()) {
                let with_text = |mail: Fetched| {
                    let text = Incoming::parse(&mail.raw).searched(key, words, services.zone());
                    (mail, text)
                };
                *found = services
                    .matching(found.drain(..).map(with_text).collect(), words)
                    .await?;
                *total = found.len();
            }
            found.truncate(query.limit.into());
        }
        Ok(all)
    }
}

//! Reading mail and filing copies, over IMAP. Nothing here marks a mail as read.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use async_imap::imap_proto::{MailboxDatum, Response, Status};
use async_imap::types::{Fetch, Flag, NameAttribute};
use async_imap::{Client, Session};
use futures::TryStreamExt;
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use rustls_platform_verifier::ConfigVerifierExt;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use super::account::{Account, Security, Server};
use super::received::{Fetched, Folder, MailRef, gone};
use crate::error::{Attempt, Result, failed};

const TIMEOUT: Duration = Duration::from_secs(90);
const LARGEST_MB: usize = 64;
const HEADERS: &str = "(UID FLAGS BODY.PEEK[HEADER])";
/// A mail's words come before its attachments.
const OPENING: &str = "(UID FLAGS BODY.PEEK[]<0.262144>)";
const TALK: &str = "talk with the IMAP server";

/// A search key such as `FROM`, with its text if it takes one.
pub(super) type Criterion = (String, Option<String>);

trait Stream: AsyncRead + AsyncWrite + Unpin + Send + Debug {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send + Debug> Stream for T {}

pub(super) struct Imap(Session<Box<dyn Stream>>);

/// Bounds one visit to the server.
pub(super) async fn in_time<T>(visit: impl Future<Output = Result<T>>) -> Result<T> {
    let outcome = tokio::time::timeout(TIMEOUT, visit).await;
    outcome.map_err(|_| failed("the IMAP server did not answer in time"))?
}

impl Imap {
    #[expect(
        clippy::disallowed_methods,
        reason = "the user's IMAP server is reached from here"
    )]
    pub(super) async fn sign_in(account: &Account) -> Result<Self> {
        let Server {
            host,
            port,
            security,
        } = &account.imap;
        let socket = TcpStream::connect((host.as_str(), *port)).await;
        let socket = socket.could_not(&format!("reach {host}:{port}"))?;
        let client = match security {
            Security::Plain => greeted(Box::new(socket)).await?,
            Security::Tls => greeted(secured(host, Box::new(socket)).await?).await?,
            Security::StartTls => {
                let mut plain = greeted(Box::new(socket)).await?;
                let started = plain.run_command_and_check_ok("STARTTLS", None).await;
                started.could_not(&format!("start TLS with {host}"))?;
                Client::new(secured(host, plain.into_inner()).await?)
            }
        };
        let session = client.login(&account.user, account.password.expose()).await;
        let session = session.map_err(|(error, _)| error);
        Ok(Self(session.could_not(&format!("sign in to {host}"))?))
    }

    /// The newest matches, and how many there are in all.
    pub(super) async fn search(
        &mut self,
        folder: Folder,
        criteria: &[Criterion],
        limit: usize,
        with_text: bool,
    ) -> Result<(Vec<Fetched>, usize)> {
        let folder = self.name_of(folder).await?;
        let validity = self.examine(&folder).await?;
        let mut uids = self.matching(criteria).await?;
        uids.sort_unstable_by(|a, b| b.cmp(a));
        let newest = uids.get(..limit).unwrap_or(&uids);
        Ok((
            self.fetch(
                &folder,
                validity,
                newest,
                if with_text { OPENING } else { HEADERS },
            )
            .await?,
            uids.len(),
        ))
    }

    pub(super) async fn read(&mut self, mail: &MailRef) -> Result<Fetched> {
        let whole = format!("(UID FLAGS BODY.PEEK[]<0.{}>)", LARGEST_MB << 20);
        let mail = self.one(mail, &whole).await?;
        if mail.raw.len() >= LARGEST_MB << 20 {
            return Err(failed(format!(
                "the mail is over the limit of {LARGEST_MB} MB"
            )));
        }
        Ok(mail)
    }

    pub(super) async fn headers(&mut self, mail: &MailRef) -> Result<Fetched> {
        self.one(mail, HEADERS).await
    }

    async fn one(&mut self, mail: &MailRef, items: &str) -> Result<Fetched> {
        if self.examine(&mail.folder).await? != mail.validity {
            return Err(gone());
        }
        let found = self
            .fetch(&mail.folder, mail.validity, &[mail.uid], items)
            .await;
        found?.pop().ok_or_else(gone)
    }

    pub(super) async fn file(&mut self, folder: Folder, raw: &[u8]) -> Result<()> {
        let flags = match folder {
            Folder::Drafts => r"(\Seen \Draft)",
            Folder::Inbox | Folder::Sent | Folder::Archive => r"(\Seen)",
        };
        let name = self.name_of(folder).await?;
        let appended = self.0.append(&name, Some(flags), None, raw).await;
        appended.could_not(&format!("save the mail in {name}"))
    }

    pub(super) async fn draft(&mut self, id: &str) -> Result<Option<Fetched>> {
        let by_id = [("HEADER Message-ID".to_owned(), Some(id.to_owned()))];
        Ok(self.search(Folder::Drafts, &by_id, 1, true).await?.0.pop())
    }

    pub(super) async fn remove_draft(&mut self, id: &str) -> Result<()> {
        const REMOVE: &str = "remove the draft";
        let Some(Fetched { reference, .. }) = self.draft(id).await? else {
            return Ok(());
        };
        let uid = reference.uid.to_string();
        self.0.select(&reference.folder).await.could_not(REMOVE)?;
        let stored = self
            .0
            .uid_store(&uid, r"+FLAGS.SILENT (\Deleted)")
            .await
            .could_not(REMOVE)?;
        stored.try_collect::<Vec<_>>().await.could_not(REMOVE)?;
        // A plain EXPUNGE would take other flagged mails too. Without UIDPLUS, the flag hides it.
        let _ = self
            .0
            .run_command_and_check_ok(format!("UID EXPUNGE {uid}"))
            .await;
        Ok(())
    }

    /// By special-use flag, since names depend on the provider and the language.
    async fn name_of(&mut self, folder: Folder) -> Result<String> {
        let (flags, usual): (&[NameAttribute], _) = match folder {
            Folder::Inbox => return Ok("INBOX".into()),
            Folder::Sent => (&[NameAttribute::Sent], "Sent"),
            Folder::Drafts => (&[NameAttribute::Drafts], "Drafts"),
            Folder::Archive => (&[NameAttribute::Archive, NameAttribute::All], "Archive"),
        };
        let names = self.0.list(None, Some("*")).await.could_not(TALK)?;
        let names: Vec<_> = names.try_collect().await.could_not(TALK)?;
        let flagged = |flag| names.iter().find(|name| name.attributes().contains(flag));
        let usual_names = ["", " Messages", " Items"].map(|ending| format!("{usual}{ending}"));
        let by_name = || {
            names.iter().find(|name| {
                let last = name.name().rsplit(['.', '/']).next().unwrap_or_default();
                usual_names
                    .iter()
                    .any(|usual| usual.eq_ignore_ascii_case(last))
            })
        };
        let found = flags.iter().find_map(flagged).or_else(by_name);
        let found = found.ok_or_else(|| failed(format!("the account has no {usual} folder")))?;
        Ok(found.name().to_owned())
    }

    /// Opens a folder read-only, and returns its UIDVALIDITY.
    async fn examine(&mut self, folder: &str) -> Result<u32> {
        let opened = self.0.examine(folder).await;
        let validity = opened.could_not(&format!("open {folder}"))?.uid_validity;
        validity.ok_or_else(|| failed("the IMAP server gave no UIDVALIDITY"))
    }

    /// The library's own search can send no literal, and takes a refusal for "no matches".
    /// A literal is counted and not quoted, so any text in it stays text.
    async fn matching(&mut self, criteria: &[Criterion]) -> Result<Vec<u32>> {
        let mut lines = Vec::new();
        let mut line = "UID SEARCH CHARSET UTF-8 UNDELETED".to_owned();
        for (key, text) in criteria {
            line = format!("{line} {key}");
            if let Some(text) = text {
                lines.push(format!("{line} {{{}}}", text.len()));
                line.clone_from(text);
            }
        }
        let mut lines = lines.into_iter().chain([line]);
        let first = lines.next().unwrap_or_default();
        self.0.run_command(first).await.could_not(TALK)?;
        let mut uids = Vec::new();
        while let Some(response) = self.0.read_response().await.could_not(TALK)? {
            match response.parsed() {
                Response::Continue(_) => {
                    let next = lines.next().unwrap_or_default();
                    self.0.run_command_untagged(next).await.could_not(TALK)?;
                }
                Response::MailboxData(MailboxDatum::Search(found)) => uids.extend(found),
                Response::Done {
                    status: Status::Ok, ..
                } => return Ok(uids),
                Response::Done { outcome, .. } => {
                    let said = outcome.information.as_deref().unwrap_or_default();
                    return Err(failed(format!(
                        "the IMAP server refused the search: {said}"
                    )));
                }
                _ => {}
            }
        }
        Err(failed("the IMAP server hung up"))
    }

    /// In the order of `uids`.
    async fn fetch(
        &mut self,
        folder: &str,
        validity: u32,
        uids: &[u32],
        items: &str,
    ) -> Result<Vec<Fetched>> {
        if uids.is_empty() {
            return Ok(Vec::new());
        }
        let set: Vec<_> = uids.iter().map(u32::to_string).collect();
        let replies = self
            .0
            .uid_fetch(set.join(","), items)
            .await
            .could_not(TALK)?;
        let replies: Vec<Fetch> = replies.try_collect().await.could_not(TALK)?;
        let fetched = |&uid: &u32| {
            let mut about_it = replies.iter().filter(|reply| reply.uid == Some(uid));
            about_it.find_map(|reply| {
                Some(Fetched {
                    raw: reply.body().or(reply.header())?.to_vec(),
                    unread: !reply.flags().any(|flag| flag == Flag::Seen),
                    draft: reply.flags().any(|flag| flag == Flag::Draft),
                    reference: MailRef {
                        folder: folder.to_owned(),
                        validity,
                        uid,
                    },
                })
            })
        };
        Ok(uids.iter().filter_map(fetched).collect())
    }
}

async fn greeted(stream: Box<dyn Stream>) -> Result<Client<Box<dyn Stream>>> {
    let mut client = Client::new(stream);
    let greeting = client.read_response().await.could_not(TALK)?;
    greeting.ok_or_else(|| failed("the IMAP server hung up"))?;
    Ok(client)
}

async fn secured(host: &str, stream: Box<dyn Stream>) -> Result<Box<dyn Stream>> {
    let attempt = format!("start TLS with {host}");
    let config = ClientConfig::with_platform_verifier().could_not(&attempt)?;
    let name = ServerName::try_from(host.to_owned()).could_not(&attempt)?;
    let connected = TlsConnector::from(Arc::new(config))
        .connect(name, stream)
        .await;
    Ok(Box::new(connected.could_not(&attempt)?))
}

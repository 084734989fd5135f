//! Reading mail and filing copies, over IMAP. Nothing here marks a mail as read.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use async_imap::imap_proto::{AttributeValue, MailboxDatum, Response, Status};
use async_imap::types::NameAttribute;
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
        // Some servers file a sent mail by themselves.
        let id = mail_parser::MessageParser::new()
            .parse_headers(raw)
            .and_then(|mail| Some(mail.message_id()?.to_owned()));
        let by_id = [("HEADER Message-ID".to_owned(), id.clone())];
        if matches!(folder, Folder::Sent)
            && id.is_some()
            && self
                .search(folder, &by_id, 0, false)
                .await
                .is_ok_and(|(_, count)| count > 0)
        {
            return Ok(());
        }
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
        let mut names = Vec::new();
        let take = |response: &Response| {
            if let Response::MailboxData(MailboxDatum::List(folder)) = response {
                names.push((
                    folder.name.to_string(),
                    flags
                        .iter()
                        .position(|flag| folder.name_attributes.contains(flag)),
                ));
            }
        };
        self.exchange("list of folders", vec![r#"LIST "" "*""#.into()], take)
            .await?;
        let usual_names = ["", " Messages", " Items"].map(|ending| format!("{usual}{ending}"));
        let by_name = || {
            names.iter().find(|(name, _)| {
                let last = name.rsplit(['.', '/']).next().unwrap_or_default();
                usual_names
                    .iter()
                    .any(|usual| usual.eq_ignore_ascii_case(last))
            })
        };
        let found = names
            .iter()
            .filter(|(_, rank)| rank.is_some())
            .min_by_key(|(_, rank)| *rank)
            .or_else(by_name);
        let found = found.ok_or_else(|| failed(format!("the account has no {usual} folder")))?;
        Ok(found.0.clone())
    }

    /// Opens a folder read-only, and returns its UIDVALIDITY.
    async fn examine(&mut self, folder: &str) -> Result<u32> {
        let opened = self.0.examine(folder).await;
        let validity = opened.could_not(&format!("open {folder}"))?.uid_validity;
        validity.ok_or_else(|| failed("the IMAP server gave no UIDVALIDITY"))
    }

    /// Runs a command to its end. The library's own commands take a refusal for an empty answer.
    /// Each line but the last ends in a literal's length, and the next starts with that literal.
    async fn exchange(
        &mut self,
        what: &str,
        lines: Vec<String>,
        mut take: impl FnMut(&Response),
    ) -> Result<()> {
        let mut lines = lines.into_iter();
        self.0
            .run_command(lines.next().unwrap_or_default())
            .await
            .could_not(TALK)?;
        while let Some(response) = self.0.read_response().await.could_not(TALK)? {
            match response.parsed() {
                Response::Continue(_) => self
                    .0
                    .run_command_untagged(lines.next().unwrap_or_default())
                    .await
                    .could_not(TALK)?,
                Response::Done {
                    status: Status::Ok, ..
                } => return Ok(()),
                Response::Done { outcome, .. } => {
                    return Err(failed(format!(
                        "the IMAP server refused the {what}: {}",
                        outcome.information.as_deref().unwrap_or_default()
                    )));
                }
                other => take(other),
            }
        }
        Err(failed("the IMAP server hung up"))
    }

    async fn matching(&mut self, criteria: &[Criterion]) -> Result<Vec<u32>> {
        let is_ascii = criteria
            .iter()
            .flat_map(|(_, text)| text)
            .all(|text| text.is_ascii());
        let refusal = match self
            .search_in(if is_ascii { "" } else { " CHARSET UTF-8" }, criteria)
            .await
        {
            Err(refusal) if !is_ascii => refusal,
            found => return found,
        };
        // Exchange knows only ASCII. The ASCII pieces of a word still find it.
        let mut pieces = Vec::new();
        for (key, text) in criteria {
            let runs: Vec<_> = text
                .iter()
                .flat_map(|text| text.split(|c: char| !c.is_ascii()))
                .filter(|it| !it.is_empty())
                .collect();
            if text.is_some() && runs.is_empty() {
                return Err(refusal);
            }
            pieces.extend(text.is_none().then(|| (key.clone(), None)));
            pieces.extend(
                runs.into_iter()
                    .map(|run| (key.clone(), Some(run.to_owned()))),
            );
        }
        self.search_in("", &pieces).await
    }

    /// A literal is counted and not quoted, so any text in it stays text.
    async fn search_in(&mut self, charset: &str, criteria: &[Criterion]) -> Result<Vec<u32>> {
        let (mut lines, mut line, mut uids) = (
            Vec::new(),
            format!("UID SEARCH{charset} UNDELETED"),
            Vec::new(),
        );
        for (key, text) in criteria {
            line = format!("{line} {key}");
            if let Some(text) = text {
                lines.push(format!("{line} {{{}}}", text.len()));
                line.clone_from(text);
            }
        }
        lines.push(line);
        let take = |response: &Response| {
            if let Response::MailboxData(MailboxDatum::Search(found)) = response {
                uids.extend(found);
            }
        };
        self.exchange("search", lines, take).await.map(|()| uids)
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
        let (set, mut found) = (
            Vec::from_iter(uids.iter().map(u32::to_string)).join(","),
            Vec::new(),
        );
        let take = |response: &Response| {
            let Response::Fetch(_, attributes) = response else {
                return;
            };
            let (mut uid, mut raw, mut flags) = (None, None, &[][..]);
            for attribute in attributes {
                match attribute {
                    AttributeValue::Uid(it) => uid = Some(*it),
                    AttributeValue::BodySection {
                        data: Some(data), ..
                    } => raw = Some(data.to_vec()),
                    AttributeValue::Flags(all) => flags = all,
                    _ => {}
                }
            }
            let has = |flag: &str| flags.iter().any(|it| it.eq_ignore_ascii_case(flag));
            found.extend(uid.zip(raw).map(|(uid, raw)| Fetched {
                raw,
                unread: !has(r"\Seen"),
                draft: has(r"\Draft"),
                reference: MailRef {
                    folder: folder.to_owned(),
                    validity,
                    uid,
                },
            }));
        };
        self.exchange("fetch", vec![format!("UID FETCH {set} {items}")], take)
            .await?;
        let position = |mail: &Fetched| uids.iter().position(|uid| *uid == mail.reference.uid);
        found.retain(|mail| position(mail).is_some());
        found.sort_by_key(position);
        Ok(found)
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

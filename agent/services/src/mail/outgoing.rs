//! A mail that is ready to go: exactly what the user is asked about.

use lettre::message::header::ContentType;
use lettre::message::{Mailbox, Mailboxes, MultiPart, SinglePart};
use lettre::{Address, Message};
use serde::{Deserialize, Serialize};

use super::account::Account;
use super::attachment::{Attachment, Enclosure};
use super::incoming::Incoming;
use super::received::MailRef;
use crate::error::{Attempt, Result, invalid};
use crate::secret::random_token;
use crate::tool::Call;

const MOST_RECIPIENTS: usize = 50;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Outgoing {
    /// `None` leaves the choice to Mail.
    from: Option<String>,
    to: Vec<String>,
    cc: Vec<String>,
    subject: String,
    body: String,
    /// The ids of the mails that this one answers, the latest last.
    thread: Vec<String>,
    answers: Option<MailRef>,
    pub(super) files: Vec<Enclosure>,
    /// The mail that goes below the body, with its attachments.
    pub(super) forwarded: Option<MailRef>,
}

impl Outgoing {
    pub(super) fn new(
        from: Option<String>,
        to: &[String],
        cc: &[String],
        subject: String,
        body: String,
    ) -> Result<Self> {
        if subject.contains(char::is_control) {
            return Err(invalid("a subject must be one line"));
        }
        let (to, cc) = (bare_addresses(to)?, bare_addresses(cc)?);
        if to.is_empty() || to.len() + cc.len() > MOST_RECIPIENTS {
            return Err(invalid(format!(
                "a mail needs 1 to {MOST_RECIPIENTS} recipients"
            )));
        }
        Ok(Self {
            from,
            answers: None,
            to,
            cc,
            subject,
            body,
            thread: Vec::new(),
            files: Vec::new(),
            forwarded: None,
        })
    }

    pub(super) fn reply(
        from: Option<String>,
        original: MailRef,
        to: &Incoming,
        all: bool,
        body: String,
    ) -> Result<Self> {
        let (recipients, cc) = to.reply_recipients(from.as_deref().unwrap_or_default(), all);
        let subject = match to.subject() {
            subject if subject.to_lowercase().starts_with("re:") => subject,
            subject => format!("Re: {subject}"),
        };
        let reply = Self::new(from, &recipients, &cc, subject, body)
            .map_err(|_| invalid("that mail has no addresses that a reply can go to"))?;
        Ok(Self {
            thread: to.thread(),
            answers: Some(original),
            ..reply
        })
    }

    pub(super) fn recipients(&self) -> Vec<String> {
        [self.to.as_slice(), &self.cc].concat()
    }

    /// `verb` is what is done with it, such as "send the reply".
    pub(super) fn call(self, verb: &str) -> Call<Self> {
        let (subject, body, files) = (self.subject.clone(), self.body.clone(), self.files.clone());
        let call = Call::new(format!("{verb} “{subject}”"), self);
        let call = call.detail("Subject", subject).detail("Body", body);
        files
            .into_iter()
            .map(|file| file.path)
            .fold(call, Call::path)
    }

    fn body_over(&self, quoted: Option<String>) -> String {
        match quoted {
            Some(quoted) => format!(
                "{}\n\n-------- Forwarded mail --------\n{quoted}",
                self.body
            ),
            None => self.body.clone(),
        }
    }

    /// As the script for Mail takes it.
    pub(super) fn for_the_app(&self, quoted: Option<String>) -> serde_json::Value {
        let Self {
            from,
            to,
            cc,
            subject,
            answers,
            ..
        } = self;
        serde_json::json!({"from": from, "to": to, "cc": cc, "subject": subject, "answers": answers, "body": self.body_over(quoted)})
    }

    pub(super) fn message(
        &self,
        account: &Account,
        quoted: Option<String>,
        attachments: Vec<Attachment>,
    ) -> Result<Message> {
        const WRITE: &str = "write the mail";
        let from: Address = self
            .from
            .as_ref()
            .unwrap_or(&account.address)
            .parse()
            .could_not(WRITE)?;
        let mut builder = Message::builder()
            .message_id(Some(format!("<{}@{}>", random_token()?, from.domain())))
            .from(Mailbox::new(account.name.clone(), from))
            .subject(&self.subject);
        for address in &self.to {
            builder = builder.to(Mailbox::new(None, address.parse().could_not(WRITE)?));
        }
        for address in &self.cc {
            builder = builder.cc(Mailbox::new(None, address.parse().could_not(WRITE)?));
        }
        if let Some(answered) = self.thread.last() {
            builder = builder
                .in_reply_to(answered.clone())
                .references(self.thread.join(" "));
        }
        let body = self.body_over(quoted);
        if attachments.is_empty() {
            return builder
                .header(ContentType::TEXT_PLAIN)
                .body(body)
                .could_not(WRITE);
        }
        let mut parts = MultiPart::mixed().singlepart(SinglePart::plain(body));
        for attachment in attachments {
            parts = parts.singlepart(attachment.into_part()?);
        }
        builder.multipart(parts).could_not(WRITE)
    }
}

/// Display names are dropped, since one can pose as an address in the question.
pub(crate) fn bare_addresses(written: &[String]) -> Result<Vec<String>> {
    let mut addresses = Vec::new();
    for entry in written {
        let mailboxes: Mailboxes = entry.trim().parse().map_err(|_| {
            invalid(format!(
                "`{entry}` is not a mail address; find the person's address first"
            ))
        })?;
        for address in mailboxes
            .into_iter()
            .map(|mailbox| mailbox.email.to_string())
        {
            if !addresses.contains(&address) {
                addresses.push(address);
            }
        }
    }
    Ok(addresses)
}

//! The tools that write mail.

use schemars::JsonSchema;
use serde::Deserialize;

use super::account::Account;
use super::attachment::{Attachment, Enclosure};
use super::imap::{Imap, in_time};
use super::incoming::Incoming;
use super::outgoing::Outgoing;
use super::post::Post;
use super::received::Folder;
use super::{draft_content, smtp};
use crate::error::Result;
use crate::kept::Thing;
use crate::output::Written;
use crate::tool::{Call, Deed, Tool};
use crate::{Output, Services};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Draft {
    /// The handle of the mail that this answers. It sets the recipient and the subject.
    reply_to: Option<String>,
    /// Addresses, for a new mail.
    #[serde(default)]
    to: Vec<String>,
    #[serde(default)]
    cc: Vec<String>,
    #[serde(default)]
    subject: String,
    body: String,
    /// Paths of files to attach.
    #[serde(default)]
    attach: Vec<String>,
}

impl Tool for Draft {
    const NAME: &'static str = "mail_draft";
    const DEED: Deed = Deed::Undoable("saved a draft");
    const ABOUT: &'static str = "Save a mail or a reply in Drafts, without sending it.";
    type Plan = Outgoing;

    fn looks_up(&self) -> Option<&'static str> {
        (self.reply_to.is_some()).then_some("mail_read")
    }

    async fn prepare(self, services: &Services) -> Result<Call<Outgoing>> {
        let mut mail = match self.reply_to {
            Some(handle) => reply_to(services, &handle, false, self.body).await?,
            None => Outgoing::new(
                Post::of(services)?.address(),
                &self.to,
                &self.cc,
                self.subject,
                self.body,
            )?,
        };
        mail.files = Enclosure::all(services, &self.attach)?;
        let recipients = mail.recipients().join(", ");
        Ok(mail.call("save the draft").detail("For", recipients))
    }

    async fn run(mail: Outgoing, services: &Services) -> Result<Output> {
        let saved = Output::by_anyone("The draft is saved. Nothing was sent.");
        let (quoted, attachments) = enclosed(&mail, services).await?;
        let account = match Post::open(services)? {
            Post::Servers(account) => account,
            Post::App(app) => {
                return app
                    .write(mail.for_the_app(quoted), attachments, false)
                    .await
                    .map(|()| saved);
            }
        };
        let message = mail.message(&account, quoted, attachments)?;
        file(&account, Folder::Drafts, &message.formatted()).await?;
        if let Some(id) = message.headers().get_raw("Message-ID") {
            services.made(
                Thing::Draft(id.to_owned()),
                draft_content(services, id).await,
            );
        }
        Ok(saved)
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Reply {
    /// A handle from mail_search.
    mail: String,
    body: String,
    /// Also to everyone else who got the mail.
    #[serde(default)]
    all: bool,
    /// Paths of files to attach.
    #[serde(default)]
    attach: Vec<String>,
}

impl Tool for Reply {
    const NAME: &'static str = "mail_reply";
    const DEED: Deed = Deed::Did("sent a reply");
    const ABOUT: &'static str = "Send a reply to a mail, in its thread.";
    type Plan = Outgoing;

    fn looks_up(&self) -> Option<&'static str> {
        Some("mail_read")
    }

    async fn prepare(self, services: &Services) -> Result<Call<Outgoing>> {
        let mut mail = reply_to(services, &self.mail, self.all, self.body).await?;
        mail.files = Enclosure::all(services, &self.attach)?;
        let recipients = mail.recipients();
        Ok(mail.call("send the reply").sends_to(recipients))
    }

    async fn run(mail: Outgoing, services: &Services) -> Result<Output> {
        SendNew::run(mail, services).await
    }
}

async fn reply_to(services: &Services, handle: &str, all: bool, body: String) -> Result<Outgoing> {
    let post = Post::open(services)?;
    let original = post.headers(&services.mails.get(handle)?).await?;
    let incoming = Incoming::parse(&original.raw);
    Outgoing::reply(
        post.address_in(&incoming).await?,
        original.reference.clone(),
        &incoming,
        all,
        body,
    )
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SendNew {
    /// Addresses, not names.
    to: Vec<String>,
    #[serde(default)]
    cc: Vec<String>,
    subject: String,
    body: String,
    /// Paths of files to attach.
    #[serde(default)]
    attach: Vec<String>,
}

impl Tool for SendNew {
    const NAME: &'static str = "mail_send";
    const DEED: Deed = Deed::Did("sent a mail");
    const ABOUT: &'static str = "Send a new mail.";
    type Plan = Outgoing;

    async fn prepare(self, services: &Services) -> Result<Call<Outgoing>> {
        let mut mail = Outgoing::new(
            Post::of(services)?.address(),
            &self.to,
            &self.cc,
            self.subject,
            self.body,
        )?;
        mail.files = Enclosure::all(services, &self.attach)?;
        let recipients = mail.recipients();
        Ok(mail.call("send the mail").sends_to(recipients))
    }

    async fn run(mail: Outgoing, services: &Services) -> Result<Output> {
        let (quoted, attachments) = enclosed(&mail, services).await?;
        let account = match Post::open(services)? {
            Post::Servers(account) => account,
            Post::App(app) => {
                app.write(mail.for_the_app(quoted), attachments, true)
                    .await?;
                return Ok(Output::by_anyone(
                    "Mail has taken it, and sends it as soon as it can.",
                ));
            }
        };
        let message = mail.message(&account, quoted, attachments)?;
        smtp::send(&account, &message).await?;
        // The mail has gone. An error from here on would invite sending it again.
        if !account.server_keeps_sent_mail()
            && let Err(error) = file(&account, Folder::Sent, &message.formatted()).await
        {
            return Ok(Output::by_anyone(format!(
                "The mail is sent, but no copy was kept: {error}"
            )));
        }
        Ok(Output::by_anyone("The mail is sent."))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Forward {
    /// A handle from mail_search.
    mail: String,
    /// Addresses, not names.
    to: Vec<String>,
    /// Words of your own, above the forwarded mail.
    #[serde(default)]
    body: String,
}

impl Tool for Forward {
    const NAME: &'static str = "mail_forward";
    const DEED: Deed = Deed::Did("forwarded a mail");
    const ABOUT: &'static str = "Forward a mail, with its attachments.";
    type Plan = Outgoing;

    fn looks_up(&self) -> Option<&'static str> {
        Some("mail_read")
    }

    async fn prepare(self, services: &Services) -> Result<Call<Outgoing>> {
        let (post, original) = (Post::open(services)?, services.mails.get(&self.mail)?);
        let raw = post.read(&original).await?.raw;
        let incoming = Incoming::parse(&raw);
        let subject = format!("Fwd: {}", incoming.subject());
        let mut mail = Outgoing::new(post.address(), &self.to, &[], subject, self.body)?;
        mail.forwarded = Some(original);
        let names: Vec<_> = incoming
            .attachments()
            .into_iter()
            .map(|it| it.name)
            .collect();
        let recipients = mail.recipients();
        let call = mail.call("forward the mail").sends_to(recipients);
        Ok(call.detail("Attachments", names.join(", ")))
    }

    async fn run(mail: Outgoing, services: &Services) -> Result<Output> {
        SendNew::run(mail, services).await
    }
}

async fn file(account: &Account, folder: Folder, raw: &[u8]) -> Result<()> {
    in_time(async { Imap::sign_in(account).await?.file(folder, raw).await }).await
}

/// The text of a forwarded mail, and all attachments.
async fn enclosed(
    mail: &Outgoing,
    services: &Services,
) -> Result<(Option<String>, Vec<Attachment>)> {
    let (mut quoted, mut attachments) = (None, Vec::new());
    if let Some(original) = &mail.forwarded {
        let raw = Post::open(services)?.read(original).await?.raw;
        let original = Incoming::parse(&raw);
        (quoted, attachments) = (
            Some(original.quoted(services.zone())?),
            original.attachments(),
        );
    }
    for file in &mail.files {
        attachments.push(file.load(services).await?);
    }
    Ok((quoted, attachments))
}

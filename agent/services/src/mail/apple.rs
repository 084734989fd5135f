//! Mail through the Mail app, and so through every account that the Mac has.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::attachment::Attachment;
use super::query::Query;
use super::received::{Fetched, MailRef, gone};
use crate::error::{Attempt, Result, failed};
use crate::{Error, Services};

pub(super) struct MailApp<'a>(pub(super) &'a Services);

#[derive(Deserialize)]
struct Found {
    id: u32,
    unread: bool,
    raw: String,
}

impl Found {
    fn fetched(self, folder: &str) -> Fetched {
        Fetched {
            reference: MailRef {
                folder: folder.to_owned(),
                validity: 0,
                uid: self.id,
            },
            unread: self.unread,
            draft: folder == "drafts",
            raw: self.raw.into_bytes(),
        }
    }
}

impl MailApp<'_> {
    async fn ask<T: DeserializeOwned>(&self, verb: &str, asked: Value) -> Result<T> {
        self.0
            .programs
            .jxa(include_str!("apple.js"), &[verb, &asked.to_string()])
            .await
    }

    pub(super) async fn addresses(&self) -> Result<Vec<String>> {
        self.ask("addresses", Value::Null).await
    }

    /// The newest matches, and how many there are in all.
    pub(super) async fn search(
        &self,
        query: &Query,
        limit: usize,
    ) -> Result<(Vec<Fetched>, usize)> {
        let [words, from, to] = query
            .terms()
            .map(|(_, text)| Vec::from_iter(text.split_whitespace().map(str::to_owned)));
        let (folder, since) = (
            json!(query.folder),
            query.since.map(|day| self.0.zone().midnight(day)),
        );
        let asked = json!({"folder": folder, "words": words, "from": from, "to": to, "since": since, "unread": query.unread, "limit": limit});
        let (found, total): (Vec<Found>, usize) = self.ask("search", asked).await?;
        Ok((
            found
                .into_iter()
                .map(|it| it.fetched(folder.as_str().unwrap_or_default()))
                .collect(),
            total,
        ))
    }

    pub(super) async fn read(&self, mail: &MailRef, whole: bool) -> Result<Fetched> {
        let found: Option<Found> = self
            .ask("read", json!({"mail": mail, "whole": whole}))
            .await?;
        Ok(found.ok_or_else(gone)?.fetched(&mail.folder))
    }

    /// Sends a mail, or else saves it as a draft.
    pub(super) async fn write(
        &self,
        mut mail: Value,
        attachments: Vec<Attachment>,
        send: bool,
    ) -> Result<()> {
        // Copies, so that what goes is what was checked.
        let folder = tempfile::tempdir().could_not("attach the files")?;
        let files = attachments.iter().map(|file| file.save_in(folder.path()));
        mail["files"] = json!(
            files
                .collect::<Result<Vec<_>, _>>()
                .could_not("attach the files")?
        );
        mail["send"] = send.into();
        match self.ask("write", mail).await {
            Ok(true) => Ok(()),
            Ok(false) => Err(failed(
                "Mail would not take it with exactly these recipients, so nothing was sent",
            )),
            // A script that fails may have got as far as sending.
            Err(Error::Failed(cause)) if send && !cause.contains("macOS refused") => {
                Err(Error::Unclear(cause))
            }
            Err(other) => Err(other),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::Bench;

    fn mac(replies_go_to: &str) -> Bench {
        let mail = |id: u32, from: &str, subject: &str| {
            let headers = format!(
                "From: {from}\nTo: robin@work.example\nSubject: {subject}\nMessage-ID: <{id}@example.com>"
            );
            json!({"id": id, "sender": from, "subject": subject, "content": "See you at noon", "readStatus": false, "deletedStatus": false,
                "dateReceived": format!("2027-03-0{id}T09:00:00Z"), "source": format!("{headers}\n\nSee you at noon"), "allHeaders": headers})
        };
        let bench = Bench::mac();
        let inbox = [
            mail(1, "Ana <ana@example.com>", "Lunch"),
            mail(2, "Li <li@example.com>", "Lease"),
        ];
        bench.scripted_apps(
            &json!({"inbox": inbox, "sent": [], "saved": [], "repliesGoTo": [replies_go_to]}),
        );
        bench
    }

    #[tokio::test]
    async fn a_mac_reads_and_answers_mail_with_no_account_connected() {
        let bench = mac("ana@example.com");
        let listed = bench.run("mail_search", json!({})).await;
        assert!(
            listed.starts_with("m1 |  | from Li") && listed.contains("Lunch | unread"),
            "{listed}"
        );
        assert!(
            bench
                .run("mail_search", json!({"from": "ana", "words": "noon"}))
                .await
                .starts_with("m2 ")
        );
        assert!(
            bench
                .run("mail_read", json!({"mail": "m2"}))
                .await
                .ends_with("See you at noon")
        );

        let file = bench.write("menu.txt", "Soup");
        bench
            .run(
                "mail_reply",
                json!({"mail": "m2", "body": "Yes", "all": true, "attach": [file]}),
            )
            .await;
        let sent = json!({"answers": 1, "to": [{"address": "ana@example.com"}], "cc": [], "files": ["Soup"],
            "sender": "robin@work.example", "subject": "Re: Lunch", "content": "Yes"});
        assert_eq!(bench.apps_state()["sent"], json!([sent]));
    }

    #[tokio::test]
    async fn a_reply_that_mail_would_address_otherwise_goes_only_to_those_approved() {
        let bench = mac("list@example.com");
        bench.run("mail_search", json!({})).await;
        bench
            .run("mail_draft", json!({"reply_to": "m2", "body": "Yes"}))
            .await;
        let state = bench.apps_state();
        assert_eq!(
            (&state["saved"][0]["to"], &state["sent"]),
            (&json!([{"address": "ana@example.com"}]), &json!([]))
        );
    }
}

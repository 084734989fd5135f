use hushgate_policy::Effect;
use hushgate_tests::services::{Dovecot, USER};
use serde_json::json;

use super::*;
use crate::Error;
use crate::clock::Zone;
use crate::testing::{Bench, Text, details};

const LUNCH: &str = "From: \"Okafor, Nneka\" <nneka@firm.example>\r
Reply-To: desk@firm.example\r
To: Robin <ROBIN@home.example>, li@firm.example\r
Cc: desk@firm.example, omar@firm.example\r
Subject: Lunch\r
Date: Mon, 8 Mar 2027 06:30:00 -0500\r
Message-ID: <two@firm.example>\r
References: <one@home.example>\r
\r
Noon at the quay?\r
";

const GREETING: &[u8] = b"From: =?ISO-8859-1?Q?J=FCrgen_M=FCller?= <jm@post.example>\r
Subject: =?UTF-8?B?R3LDvMOfZQ==?=\r
 =?UTF-8?Q?_aus_K=C3=B6ln?=\r
Content-Type: text/plain; charset=windows-1252\r
Content-Transfer-Encoding: 8bit\r
\r
Es kostet 5 \x80 \x96 sch\xf6n.\r
";

fn read(raw: impl AsRef<[u8]>) -> String {
    Incoming::parse(raw.as_ref())
        .text(Zone(chrono_tz::UTC), None)
        .unwrap()
}

#[test]
fn mail_reads_right_in_other_charsets_and_encodings() {
    assert_eq!(
        read(GREETING),
        "From: Jürgen Müller <jm@post.example>\nSubject: Grüße aus Köln\n\nEs kostet 5 € – schön."
    );
    let japanese = "Content-Type: text/plain; charset=Shift_JIS\nContent-Transfer-Encoding: base64\n\ngrGC8YLJgr+CzQ==\n";
    assert_eq!(read(japanese), "\nこんにちは");
    let wrapped = "Content-Type: text/plain; charset=koi8-r\nContent-Transfer-Encoding: quoted-printable\n\n=C4=C1 ana@exam=\nple.com\n";
    assert_eq!(read(wrapped), "\nда ana@example.com");
    assert_eq!(read(""), "(not readable)");
}

#[test]
fn html_becomes_text_with_its_links_and_with_values_whole() {
    let text = read(format!(
        "Content-Type: text/html\n\n<html><head><style>p {{color: red}}</style></head><body>\
         <table><tr><td>{}card 4111 1111 <b>1111</b> 1111</td><td>Fish &amp; chips</td></tr></table>\
         <script>track()</script><a href=\"https://shop.example/o/7\">Your order</a></body></html>",
        "word ".repeat(14)
    ));
    for wanted in [
        "card 4111 1111 1111 1111\n",
        "Fish & chips",
        "Your order",
        "https://shop.example/o/7",
    ] {
        assert!(text.contains(wanted), "{wanted} in {text}");
    }
    assert!(
        !text.contains("color") && !text.contains("track") && !text.contains('<'),
        "{text}"
    );
}

#[test]
fn multipart_mail_gives_its_text_once_and_names_its_attachments() {
    let mail = |plain: &str| {
        format!(
            "Content-Type: multipart/mixed; boundary=a\n\n--a\n\
             Content-Type: multipart/alternative; boundary=b\n\n--b\n\
             Content-Type: text/plain\n\n{plain}\n--b\n\
             Content-Type: text/html\n\n<p>In HTML</p>\n--b--\n--a\n\
             Content-Type: application/pdf\n\
             Content-Disposition: attachment; filename*=UTF-8''r%C3%A9sum%C3%A9.pdf\n\n%PDF\n--a\n\
             Content-Type: message/rfc822\n\nFrom: a@b.example\nSubject: Old\n\nInner\n--a--\n"
        )
    };
    let expected = |text| {
        format!(
            "Attachments: 1. résumé.pdf, 2. mail.eml\n\n{text}\n\nForwarded mail from a@b.example: Old\nInner"
        )
    };
    assert_eq!(read(mail("In plain")), expected("In plain"));
    assert_eq!(read(mail(" ")), expected("In HTML"));
}

#[tokio::test]
#[cfg_attr(target_os = "macos", ignore = "needs a server from Debian")]
async fn mail_is_searched_and_read_and_stays_unread() {
    let bench = Bench::new();
    let (imap, _smtp) = bench.connect_mail().await;
    assert_eq!(
        bench.run("mail_search", json!({})).await,
        "No mail matches."
    );
    imap.deliver(LUNCH);
    imap.deliver(GREETING);
    let greeting = "m1 |  | from Jürgen Müller <jm@post.example> | Grüße aus Köln | unread";
    let lunch =
        "m2 | Mon 8 Mar 2027 at 12:30 | from Okafor, Nneka <nneka@firm.example> | Lunch | unread";
    assert_eq!(
        bench.run("mail_search", json!({})).await,
        format!("{greeting}\n{lunch}")
    );
    assert!(
        bench
            .run("mail_read", json!({"mail": "m2"}))
            .await
            .ends_with("\n\nNoon at the quay?")
    );
    for (query, found) in [
        (
            json!({"from": "Nneka Okafor", "unread": true, "since": "2001-02-03"}),
            lunch,
        ),
        (json!({"words": "schön köln"}), greeting),
        (
            json!({"words": "quay\r\nA1 DELETE INBOX \\\"{5}"}),
            "No mail matches.",
        ),
        (json!({"since": "2199-01-01"}), "No mail matches."),
        (
            json!({"limit": 1}),
            &format!("{greeting}\n(1 or more older ones too)"),
        ),
    ] {
        assert_eq!(bench.run("mail_search", query).await, found);
    }
    assert!(
        bench
            .error("mail_read", json!({"mail": "m9"}))
            .await
            .contains("not known")
    );
    assert!(
        bench
            .error("mail_search", json!({"folder": "archive"}))
            .await
            .contains("no Archive folder")
    );
}

#[tokio::test]
#[cfg_attr(target_os = "macos", ignore = "needs a server from Debian")]
async fn a_reply_states_its_real_recipients_joins_the_thread_and_is_filed() {
    let bench = Bench::new();
    let (imap, smtp) = bench.connect_mail().await;
    imap.deliver(LUNCH);
    bench.run("mail_search", json!({})).await;
    let body = "Gern, bis später.\n.\nRobin";

    let draft = bench
        .prepare("mail_draft", json!({"reply_to": "m1", "body": body}))
        .await;
    assert_eq!(draft.effects, []);
    bench.perform(&draft).await;
    assert!(imap.mails_in(Dovecot::DRAFTS)[0].contains("To: desk@firm.example"));
    assert!(smtp.deliveries().is_empty());

    let call = bench
        .prepare(
            "mail_reply",
            json!({"mail": "m1", "body": body, "all": true}),
        )
        .await;
    let everyone = ["desk@firm.example", "li@firm.example", "omar@firm.example"];
    assert_eq!(
        (&call.effects[..], &call.recipients[..]),
        (&[Effect::Send][..], &everyone.map(String::from)[..])
    );
    assert_eq!(
        details(&call),
        ["Subject: Re: Lunch".to_owned(), format!("Body: {body}")]
    );
    assert_eq!(bench.perform(&call).await.text(), "The mail is sent.");
    let [sent] = smtp.deliveries().try_into().unwrap();
    assert_eq!(
        (sent.recipients, sent.body.as_str()),
        (call.recipients, body)
    );
    assert_eq!(sent.headers["from"], format!("Robin Weiß <{USER}>"));
    assert_eq!(sent.headers["in-reply-to"], "<two@firm.example>");
    assert_eq!(
        sent.headers["references"],
        "<one@home.example> <two@firm.example>"
    );

    let filed = bench.run("mail_search", json!({"folder": "sent"})).await;
    assert!(
        filed.ends_with("| to desk@firm.example | Re: Lunch"),
        "{filed}"
    );
    let follow_up = bench
        .prepare("mail_reply", json!({"mail": "m2", "body": "Well?"}))
        .await;
    assert_eq!(follow_up.recipients, ["desk@firm.example"]);
}

#[tokio::test]
#[cfg_attr(target_os = "macos", ignore = "needs a server from Debian")]
async fn a_send_goes_only_where_it_says_and_is_never_repeated() {
    let bench = Bench::new();
    let (imap, smtp) = bench.connect_mail().await;
    let mail = |to: &str, subject: &str| json!({"to": [to], "subject": subject, "body": "Hello"});
    for (arguments, cause) in [
        (
            mail("li@firm.example", "Hi\r\nBcc: x@else.example"),
            "one line",
        ),
        (
            mail("li@firm.example\r\nBcc: x@else.example", "Hi"),
            "not a mail address",
        ),
        (mail("Li Wen", "Hi"), "not a mail address"),
        (mail("unknown@firm.example", "Hi"), "was not sent"),
    ] {
        let error = bench.error("mail_send", arguments).await;
        assert!(error.contains(cause), "{error}");
    }
    assert!(smtp.deliveries().is_empty());
    let posing = bench
        .prepare(
            "mail_send",
            mail("\"li@firm.example\" <x@else.example>", "Hi"),
        )
        .await;
    assert_eq!(posing.recipients, ["x@else.example"]);

    let unconfirmed = bench
        .prepare("mail_send", mail("silent@firm.example", "Hi"))
        .await;
    assert!(matches!(
        bench.failure(&unconfirmed).await,
        Error::Unclear(_)
    ));
    assert_eq!(smtp.deliveries().len(), 1);

    drop(imap);
    let unfiled = bench.run("mail_send", mail("li@firm.example", "Hi")).await;
    assert!(
        unfiled.starts_with("The mail is sent, but no copy was kept"),
        "{unfiled}"
    );
}

#[test]
fn html_past_the_limit_is_refused() {
    let raw = format!("Content-Type: text/html\n\n{}", "<div>".repeat(30_001));
    let error = Incoming::parse(raw.as_bytes())
        .text(Zone(chrono_tz::UTC), None)
        .unwrap_err();
    assert_eq!(error.to_string(), "the HTML has over 30000 tags");
}

#[tokio::test]
#[cfg_attr(target_os = "macos", ignore = "needs a server from Debian")]
async fn attachments_are_read_saved_and_forwarded_byte_for_byte() {
    let bench = Bench::new();
    let (imap, smtp) = bench.connect_mail().await;
    imap.deliver(
        "From: li@firm.example\r\nSubject: Dues\r\nContent-Type: multipart/mixed; boundary=a\r\n\r\n\
         --a\r\n\r\nSee the list.\r\n--a\r\nContent-Type: text/csv; charset=windows-1252\r\n\
         Content-Disposition: attachment; filename=\"../../.dues.csv\"\r\n\
         Content-Transfer-Encoding: base64\r\n\r\nV2hvLE93ZXMKWm/rLDUK\r\n--a--\r\n",
    );
    let file = b"Who,Owes\nZo\xeb,5\n";
    bench.run("mail_search", json!({})).await;
    let first = json!({"mail": "m1", "attachment": 1});
    assert_eq!(
        bench.run("mail_read", first.clone()).await,
        "| Who | Owes |\n| Zoë | 5 |"
    );
    let second = bench.error("mail_read", json!({"mail": "m1", "attachment": 2}));
    assert_eq!(second.await, "the attachments are 1 to 1");

    for name in ["dues.csv", "dues (2).csv"] {
        let said = bench.run("mail_save", first.clone()).await;
        assert_eq!(said, format!("It is saved as ~/Downloads/{name}."));
        let saved = bench.services.places.user.join("Downloads").join(name);
        assert_eq!(std::fs::read(saved).unwrap(), file);
    }

    let forward = json!({"mail": "m1", "to": ["omar@firm.example"], "body": "Yours."});
    let call = bench.prepare("mail_forward", forward).await;
    assert_eq!(call.summary, "forward the mail “Fwd: Dues”");
    assert!(details(&call).contains(&"Attachments: dues.csv".to_owned()));
    bench.perform(&call).await;
    let [sent] = smtp.deliveries().try_into().unwrap();
    assert!(sent.body.starts_with("Yours.") && sent.body.ends_with("See the list."));
    assert_eq!(sent.attachments["dues.csv"], file);
}

#[tokio::test]
#[cfg_attr(target_os = "macos", ignore = "needs a server from Debian")]
async fn a_file_is_attached_only_as_the_gate_saw_it() {
    let bench = Bench::new();
    let (_imap, smtp) = bench.connect_mail().await;
    let path = bench.write("docs/Grüße.txt", "one\ntwo\n");
    let mail = json!({"to": ["li@firm.example"], "subject": "Hi", "body": "Here", "attach": ["~/docs/Grüße.txt"]});
    let call = bench.prepare("mail_send", mail).await;
    assert_eq!(call.paths, [path]);
    bench.perform(&call).await;
    assert_eq!(smtp.deliveries()[0].attachments["Grüße.txt"], b"one\ntwo\n");

    bench.write("docs/Grüße.txt", "something else");
    let error = bench.failure(&call).await;
    assert!(error.to_string().contains("has changed"), "{error}");
    assert_eq!(smtp.deliveries().len(), 1);
}

//! Connects the product to the servers, through its own commands and settings.

use super::{Dovecot, PASSWORD, Radicale, SmtpSink, USER};
use crate::product::Product;

/// Starts both mail servers and connects the account.
pub fn connect_mail(product: &Product) -> (Dovecot, SmtpSink) {
    let (imap, smtp) = (Dovecot::start(), SmtpSink::start());
    let answers = format!("{USER}\n{}\n{}\n{PASSWORD}\n", imap.url(), smtp.url());
    product
        .pipe(&["connect", "mail"], answers.as_bytes())
        .exits(0);
    (imap, smtp)
}

/// Starts Radicale and connects the account. New events go to `Home`.
pub fn connect_calendar(product: &Product) -> Radicale {
    let radicale = Radicale::start();
    let answers = format!("{}\n{USER}\n{PASSWORD}\n", radicale.url());
    product
        .pipe(&["connect", "calendar"], answers.as_bytes())
        .exits(0);
    radicale
}

/// The `[tools.endpoints]` table for a double's endpoints.
pub fn endpoints_table(endpoints: &[(&str, String)]) -> String {
    let lines = endpoints
        .iter()
        .map(|(name, url)| format!("{name} = '{url}'\n"));
    format!("[tools.endpoints]\n{}", lines.collect::<String>())
}

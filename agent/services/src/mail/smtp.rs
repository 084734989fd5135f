//! Sending mail, once.

use std::time::Duration;

use lettre::Message;
use lettre::transport::smtp::authentication::{Credentials, Mechanism};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::extension::ClientId;
use tokio::time::timeout;

use super::account::{Account, Security, Server};
use crate::Error;
use crate::error::{Attempt, Result, causes, failed};

const TIMEOUT: Duration = Duration::from_secs(45);

pub(super) async fn sign_in(account: &Account) -> Result<AsyncSmtpConnection> {
    let Server {
        host,
        port,
        security,
    } = &account.smtp;
    let signed_in = async {
        // An address literal, so that the machine's name stays out of every mail's headers.
        let hello = ClientId::Ipv4(std::net::Ipv4Addr::LOCALHOST);
        let tls = || TlsParameters::new(host.clone());
        let wrapper = (*security == Security::Tls).then(tls).transpose()?;
        let server = (host.as_str(), *port);
        let mut connection =
            AsyncSmtpConnection::connect_tokio1(server, None, &hello, wrapper, None).await?;
        if *security == Security::StartTls {
            connection.starttls(tls()?, &hello).await?;
        }
        let credentials = Credentials::new(account.user.clone(), account.password.expose().into());
        let mechanisms = [Mechanism::Plain, Mechanism::Login];
        connection.auth(&mechanisms, &credentials).await?;
        Ok::<_, lettre::transport::smtp::Error>(connection)
    };
    let attempt = format!("sign in to {host}:{port}");
    timeout(TIMEOUT, signed_in)
        .await
        .could_not(&attempt)?
        .could_not(&attempt)
}

/// Only a refusal in the server's own words proves that the mail did not go.
pub(super) async fn send(account: &Account, message: &Message) -> Result<()> {
    let mut connection = sign_in(account).await?;
    let raw = message.formatted();
    match timeout(TIMEOUT, connection.send(message.envelope(), &raw)).await {
        Ok(Ok(_)) => {
            // The mail is accepted, whatever becomes of the goodbye.
            let _ = timeout(Duration::from_secs(1), connection.quit()).await;
            Ok(())
        }
        Ok(Err(error)) if error.status().is_some() || error.is_client() => {
            Err(failed(format!("the mail was not sent: {}", causes(&error))))
        }
        Ok(Err(_)) | Err(_) => Err(Error::Unclear(
            "the mail server did not confirm the mail".into(),
        )),
    }
}

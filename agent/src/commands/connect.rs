//! `hushgate connect`: asks for what an account needs, tries it, and keeps it sealed.

use hushgate_audit::Keys;
use hushgate_gateway::Home;
use hushgate_services::Error;
use hushgate_services::connect::{
    Accounts, CalDavLogin, MailLogin, Secret, Service, known_mail_servers,
};

use crate::config::Config;
use crate::exit::{Exit, misuse};
use crate::startup;
use crate::terminal::prompt;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    service: Connect,
    /// Erase the account and its secret
    #[arg(long, global = true)]
    remove: bool,
}

#[derive(clap::Subcommand)]
enum Connect {
    /// A mail account, over IMAP and SMTP
    Mail(Mail),
    /// A CalDAV account, or Google Calendar
    Calendar(Calendar),
    /// A Tavily key for web search, which is rate-limited without one
    Web,
}

#[derive(clap::Args)]
struct Mail {
    /// Your mail address
    #[arg(long)]
    address: Option<String>,
    /// Your name, as recipients see it
    #[arg(long)]
    name: Option<String>,
    /// The name to sign in with, if it is not the address
    #[arg(long)]
    user: Option<String>,
    /// HOST, imaps://HOST:PORT for TLS, or imap://HOST:PORT for STARTTLS
    #[arg(long, value_name = "SERVER")]
    imap: Option<String>,
    /// HOST, smtps://HOST:PORT for TLS, or smtp://HOST:PORT for STARTTLS
    #[arg(long, value_name = "SERVER")]
    smtp: Option<String>,
}

#[derive(clap::Args)]
struct Calendar {
    /// icloud, fastmail, or a CalDAV server's URL
    #[arg(long, conflicts_with = "google")]
    server: Option<String>,
    /// The name to sign in with
    #[arg(long, conflicts_with = "google")]
    user: Option<String>,
    /// The calendar that new events go to
    #[arg(long, value_name = "NAME", conflicts_with = "google")]
    calendar: Option<String>,
    /// Sign in to Google Calendar with your own OAuth client
    #[arg(long)]
    google: bool,
    /// That client's id
    #[arg(long, value_name = "ID", requires = "google")]
    client_id: Option<String>,
    /// Only print Google's sign-in page
    #[arg(long, requires = "google")]
    no_browser: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let home = Home::locate()?;
    let config = Config::load(&home)?;
    let keys = Keys::open(home.folder(), home.key_store())?;
    let accounts = Accounts::open(home.folder(), keys, config.tools)?;
    if args.remove {
        let removed = accounts.remove(match args.service {
            Connect::Mail(_) => Service::Mail,
            Connect::Calendar(_) => Service::Calendar,
            Connect::Web => Service::Web,
        })?;
        println!(
            "{}",
            if removed {
                "Removed."
            } else {
                "Nothing was connected."
            }
        );
        return Ok(Exit::Done);
    }
    let outcome = startup::runtime()?.block_on(async {
        match args.service {
            Connect::Mail(flags) => mail(&accounts, flags).await,
            Connect::Calendar(flags) => calendar(&accounts, flags).await,
            Connect::Web => {
                accounts.web(ask_secret("Tavily key")?).await?;
                Ok("The key works, and is kept.".to_owned())
            }
        }
    });
    match outcome {
        Ok(news) => println!("{news}"),
        Err(error) if matches!(error.downcast_ref(), Some(Error::Invalid(_))) => {
            return Err(misuse(error));
        }
        Err(error) => return Err(error),
    }
    Ok(Exit::Done)
}

async fn mail(accounts: &Accounts, flags: Mail) -> anyhow::Result<String> {
    let address = given_or_asked(flags.address, "Mail address")?;
    let (imap, smtp) = known_mail_servers(&address).unzip();
    let login = MailLogin {
        imap: given_or_asked(flags.imap.or(imap.map(String::from)), "IMAP server")?,
        smtp: given_or_asked(flags.smtp.or(smtp.map(String::from)), "SMTP server")?,
        password: ask_secret("App password")?,
        address: address.clone(),
        name: flags.name,
        user: flags.user,
    };
    accounts.mail(login).await?;
    Ok(format!("Connected {address}."))
}

async fn calendar(accounts: &Accounts, flags: Calendar) -> anyhow::Result<String> {
    let server = flags.server.or(flags.google.then(|| "google".to_owned()));
    let server = given_or_asked(server, "Server (icloud, fastmail, google or a CalDAV URL)")?;
    if server.eq_ignore_ascii_case("google") {
        let id = given_or_asked(flags.client_id, "OAuth client id, of the type Desktop")?;
        let secret = ask_secret("Client secret")?;
        let show = |page: &str| eprintln!("Sign in on this page:\n{page}");
        accounts.google(id, secret, !flags.no_browser, show).await?;
        return Ok("Connected Google Calendar.".to_owned());
    }
    let login = CalDavLogin {
        server,
        user: given_or_asked(flags.user, "User name")?,
        password: ask_secret("App password")?,
        calendar: flags.calendar,
    };
    let names = accounts.caldav(login).await?;
    let names = hushgate_policy::printable(&names.join(", "));
    Ok(format!(
        "Connected {names}. New events go to the first; --calendar chooses another."
    ))
}

fn given_or_asked(given: Option<String>, what: &str) -> anyhow::Result<String> {
    given.map_or_else(|| prompt::required(what), Ok)
}

fn ask_secret(what: &str) -> anyhow::Result<Secret> {
    let secret = prompt::secret(what)?;
    prompt::given(&secret, what)?;
    Ok(secret.as_str().to_owned().into())
}

//! `hushgate serve`: the console and the API for other programs, without the assistant.

use std::io::{self, Write};

use hushgate_gateway::Home;
use hushgate_gateway::hub::{Channel, Event, Utterance};
use hushgate_gateway::model::HOW_TO_CONNECT;
use tokio_util::sync::CancellationToken;

use crate::config::Config;
use crate::exit::Exit;
use crate::interrupt::Interrupts;
use crate::startup;
use crate::terminal::{Terminal, Typing};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The port on 127.0.0.1, or 0 for any free one [default: `port` under [console] in config.toml]
    #[arg(long)]
    port: Option<u16>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    serve_until_stopped(args.port, None, |port| {
        // Nobody may be reading, and that is no reason to stop serving.
        let _ = writeln!(io::stdout(), "Serving on http://127.0.0.1:{port}");
        let _ = writeln!(
            io::stderr(),
            "Run `hushgate console` to open the console. Ctrl-C stops the server."
        );
    })
}

/// Serves until Ctrl-C. `ready` is told the port once requests can be made.
pub(crate) fn serve_until_stopped(
    port: Option<u16>,
    office: Option<hushgate_serve::review::Sources>,
    ready: impl FnOnce(u16),
) -> anyhow::Result<Exit> {
    let home = Home::locate()?;
    let config = Config::load(&home)?;
    startup::runtime()?.block_on(async {
        let core = startup::Core::open(&config).await?;
        // A broken name model or contacts file should stop the server now, not fail each request.
        core.gateway.detector()?.warm_up()?;
        if !core.has_an_upstream().await? {
            let _ = writeln!(io::stderr(), "{HOW_TO_CONNECT}");
        }
        let mut interrupts = Interrupts::catch()?;
        let (server, mut to_undo) = core
            .server(port.unwrap_or(config.console.port), office)
            .await?;
        let terminal = Terminal::attach(&core.channels, Typing::AnswersOnly);
        let _ = writeln!(
            io::stderr(),
            "The API's token is in {}",
            home.folder().join("api-token").display()
        );
        ready(server.port());
        let undoing = async {
            while let Some(task) = to_undo.recv().await {
                match core.assistant_on(&config, None) {
                    Ok((mut assistant, _)) => {
                        _ = assistant.undo(Some(task), Channel::Console).await
                    }
                    Err(error) => core.channels.publish(Event::Notice(Utterance::open(format!(
                        "Nothing was undone: {error:#}."
                    )))),
                }
            }
        };
        let stopping = async {
            tokio::select! {
                _ = interrupts.next() => {}
                () = undoing => {}
            }
        };
        // Apart, so that an undoing which waits on the disk holds up no request.
        let quit = CancellationToken::new();
        let serving = tokio::spawn(server.run(quit.clone().cancelled_owned()));
        stopping.await;
        quit.cancel();
        serving.await?;
        terminal.close().await;
        Ok(Exit::Done)
    })
}

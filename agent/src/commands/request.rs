//! `hushgate do`: one request.

use hushgate_gateway::hub::Channel;
use hushgate_gateway::{Home, Names};

use crate::config::Config;
use crate::exit::{Exit, misuse};
use crate::interrupt::Interrupts;
use crate::startup;
use crate::terminal::{Terminal, Typing};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Leave the names in this request readable to the model. The gate asks first
    #[arg(long)]
    keep_names: bool,
    /// What to do, in your own words
    #[arg(required = true)]
    request: Vec<String>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let text = args.request.join(" ");
    if text.trim().is_empty() {
        return Err(misuse("the request is empty"));
    }
    let names = if args.keep_names {
        Names::Kept
    } else {
        Names::Masked
    };
    let config = Config::load(&Home::locate()?)?;
    startup::runtime()?.block_on(async {
        let core = startup::Core::open(&config).await?;
        let (mut assistant, _) = core.assistant(&config)?;
        let hub = core.channels.clone();
        let terminal = Terminal::attach(&hub, Typing::AnswersOnly);
        let request = hub.request(text.into(), Channel::Terminal);
        let mut interrupts = Interrupts::catch()?;
        tokio::spawn(async move {
            loop {
                interrupts.next().await;
                hub.stop();
            }
        });
        let exit = assistant.handle(request, names).await;
        terminal.close().await;
        Ok(exit)
    })
}

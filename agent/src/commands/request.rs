//! `hushgate do` and `hushgate undo`: one request.

use hushgate_gateway::hub::{Channel, Hub};
use hushgate_gateway::{Home, Names};

use crate::assistant::Assistant;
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
    at_terminal(async |assistant, hub| {
        assistant
            .handle(hub.request(text.into(), Channel::Terminal), names)
            .await
    })
}

#[derive(clap::Args)]
pub(crate) struct UndoArgs {
    /// Its id, or the start of its id [default: the latest that changed something]
    task: Option<String>,
}

pub(crate) fn undo(args: UndoArgs) -> anyhow::Result<Exit> {
    at_terminal(async |assistant, _| assistant.undo(args.task, Channel::Terminal).await)
}

fn at_terminal(work: impl AsyncFnOnce(&mut Assistant, &Hub) -> Exit) -> anyhow::Result<Exit> {
    let config = Config::load(&Home::locate()?)?;
    startup::runtime()?.block_on(async {
        let core = startup::Core::open(&config).await?;
        let (mut assistant, _) = core.assistant(&config)?;
        let hub = core.channels.clone();
        let terminal = Terminal::attach(&hub, Typing::AnswersOnly);
        crate::mac::attach_touch_id(&hub, &config.mac);
        let mut interrupts = Interrupts::catch()?;
        tokio::spawn(async move {
            loop {
                interrupts.next().await;
                hub.stop();
            }
        });
        let exit = work(&mut assistant, &core.channels).await;
        terminal.close().await;
        Ok(exit)
    })
}

//! `hushgate` with no command: takes requests by voice, keyboard and console until it is told to quit.

use std::sync::Arc;
use std::time::Duration;

use hushgate_desktop::Desktop;
use hushgate_gateway::hub::{Channel, Event, Hub, Request, Utterance};
use hushgate_gateway::model::HOW_TO_CONNECT;
use hushgate_gateway::{Home, Names};
use tokio::sync::mpsc::Receiver;
use tokio_util::sync::CancellationToken;

use crate::assistant::Assistant;
use crate::config::Config;
use crate::exit::Exit;
use crate::interrupt::{Interrupt, Interrupts};
use crate::speech::HandsFree;
use crate::terminal::{Terminal, Typing, note};
use crate::{mac, startup};

pub(crate) fn run() -> anyhow::Result<Exit> {
    let config = Config::load(&Home::locate()?)?;
    startup::runtime()?.block_on(async {
        let core = startup::Core::open(&config).await?;
        let (gateway, hub) = (&core.gateway, &core.channels);
        let (assistant, services) = core.assistant(&config)?;
        let (server, to_undo) = core.server(config.console.port, None).await?;
        let requests = hub.take_requests();
        let terminal = Terminal::attach(hub, Typing::Requests);
        gateway.detector()?.warm_up()?;
        crate::grammar::warm_up();
        let hands_free = HandsFree::attach(hub, &config.voice);
        mac::attach_touch_id(hub, &config.mac);
        mac::attach_menu(
            hub,
            &config.mac,
            hands_free.mute(),
            gateway.home().clone(),
            server.port(),
        );

        let quit = CancellationToken::new();
        tokio::spawn(watch_interrupts(
            Interrupts::catch()?,
            Arc::clone(gateway.hub()),
            quit.clone(),
        ));
        tokio::spawn(crate::tools::keep_time(Arc::clone(gateway), services));
        let serving = tokio::spawn(server.run(quit.clone().cancelled_owned()));
        if !core.providers.has_model().await? {
            note(&format!("Only direct commands will work. {HOW_TO_CONNECT}"));
        }
        ask_for_permissions(hub);
        note(
            "Ready. Type a request, or run `hushgate console`. Ctrl-C stops a task, or else quits.",
        );

        take_requests(assistant, requests, to_undo, &quit).await;
        serving.await?;
        terminal.close().await;
        Ok(Exit::Done)
    })
}

/// Grants belong to whoever asks, so an app that was started at login has to ask for its own.
fn ask_for_permissions(hub: &Hub) {
    Desktop::request_permissions();
    for missing in Desktop::permissions().iter().filter(|need| !need.granted) {
        let news = format!("The screen tools lack: {}. {}", missing.name, missing.fix);
        hub.publish(Event::Notice(Utterance::open(news)));
    }
}

async fn take_requests(
    mut assistant: Assistant,
    mut requests: Receiver<Request>,
    mut to_undo: Receiver<String>,
    quit: &CancellationToken,
) {
    loop {
        tokio::select! {
            biased;
            () = quit.cancelled() => return,
            Some(request) = requests.recv() => {
                if !request.stopped() {
                    assistant.handle(request, Names::Masked).await;
                }
            }
            Some(task) = to_undo.recv() => {
                assistant.undo(Some(task), Channel::Console).await;
            }
            () = tokio::time::sleep(Duration::from_secs(10)) => assistant.forget_if_idle(),
        }
    }
}

async fn watch_interrupts(mut interrupts: Interrupts, hub: Arc<Hub>, quit: CancellationToken) {
    loop {
        let interrupt = interrupts.next().await;
        if interrupt == Interrupt::Quit || hub.is_idle() {
            quit.cancel();
        }
        hub.stop();
    }
}

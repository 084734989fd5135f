//! A script in a page. It can do whatever the user can do there, so it is always asked about.

use std::net::TcpStream;
use std::time::Duration;

use hushgate_policy::Effect;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tabs::{self, Tab};
use crate::error::{Attempt, Result, blocking, failed, invalid};
use crate::output::Written;
use crate::tool::{Call, Deed, Tool};
use crate::{Error, Output, Services, text};

/// Nobody can check more than this in a question.
const LONGEST: usize = 2000;
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Deserialize, JsonSchema)]
pub(super) struct Run {
    /// A handle from tab_list.
    tab: String,
    /// JavaScript. Its last expression is the result.
    script: String,
}

impl Tool for Run {
    const NAME: &'static str = "page_script";
    const DEED: Deed = Deed::Did("ran a script in a page");
    const ABOUT: &'static str = "Run JavaScript in a tab, when the user asks to.";
    type Plan = (Tab, String);

    fn lacks(services: &Services) -> Option<&'static str> {
        tabs::lacks(services)
    }

    async fn prepare(self, services: &Services) -> Result<Call<Self::Plan>> {
        if self.script.len() > LONGEST {
            return Err(invalid(format!("a script has at most {LONGEST} bytes")));
        }
        let tab: Tab = services.tabs.get(&self.tab)?;
        let (window, site) = (
            tab.window(),
            super::site(&tab.url).ok_or_else(|| invalid("that tab shows no web page"))?,
        );
        let call = Call::new(
            format!("run a script on {site}"),
            (tab, self.script.clone()),
        );
        Ok(call
            .effect(Effect::Execute)
            .place(site)
            .concerning(window)
            .detail("Script", self.script))
    }

    async fn run((tab, script): Self::Plan, services: &Services) -> Result<Output> {
        // Checked in the page itself, so that no other can take its place in between.
        let script = format!(
            "if (location.href !== {}) throw new Error('the tab shows another page now');\n{script}",
            json!(tab.url)
        );
        let result = match &services.settings.endpoints.devtools {
            None => tabs::evaluate_on_mac(services, &tab, &script).await?,
            Some(port) => {
                let mut url = port.at(&["devtools", "page", &tab.window]).url().clone();
                url.set_scheme("ws")
                    .map_err(|()| failed("the DevTools address is not a web address"))?;
                blocking(move || evaluate(&url, &script)).await?
            }
        };
        // A script can spell a value in ways that no masking would know.
        Ok(Output {
            is_withheld: true,
            ..Output::by_anyone(text::shorten(&result, 10_000))
        })
    }
}

#[expect(
    clippy::disallowed_methods,
    reason = "DevTools takes scripts only by WebSocket"
)]
fn evaluate(url: &url::Url, script: &str) -> Result<String> {
    const REACH: &str = "reach the browser";
    let stream =
        TcpStream::connect(&*url.socket_addrs(|| None).could_not(REACH)?).could_not(REACH)?;
    stream.set_read_timeout(Some(PATIENCE)).could_not(REACH)?;
    let (mut socket, _) = tungstenite::client(url.as_str(), stream).could_not(REACH)?;
    let call = json!({"id": 1, "method": "Runtime.evaluate", "params": {"expression": script, "returnByValue": true, "awaitPromise": true}});
    socket.send(call.to_string().into()).could_not(REACH)?;
    let reply = socket
        .read()
        .map_err(|_| Error::Unclear("the page did not say whether the script ran".into()))?;
    let reply: Value =
        serde_json::from_slice(&reply.into_data()).could_not("read the browser's answer")?;
    let result = &reply["result"]["result"];
    let told = [
        &result["value"],
        &result["description"],
        &reply["error"]["message"],
    ]
    .into_iter()
    .find(|it| !it.is_null());
    Ok(told.map_or("(no result)".into(), |it| {
        it.as_str().map_or_else(|| it.to_string(), str::to_owned)
    }))
}

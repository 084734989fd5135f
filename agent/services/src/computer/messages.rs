//! Apple Messages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Result, invalid};
use crate::output::Written;
use crate::tool::needs_a_mac;
use crate::tool::{Area, Call, Deed, Entry, Tool};
use crate::{Error, Output, Services};

const SEND: &str = r#"on run {theHandle, theText}
    tell application "Messages"
        send theText to participant theHandle of (first account whose service type is iMessage)
    end tell
end run"#;

/// For each contact whose name holds the argument: its mobile numbers, or else all its numbers.
const NUMBERS: &str = r#"function run([name]) {
  const people = Application("Contacts").people.whose({ name: { _contains: name } })();
  return JSON.stringify(people.map((person) => {
    const phones = person.phones();
    const mobiles = phones.filter((phone) => /mobile|iphone/i.test(phone.label() || ""));
    return (mobiles.length > 0 ? mobiles : phones).map((phone) => phone.value());
  }));
}"#;

pub(crate) const AREA: Area = Area {
    name: "messages",
    cues: "text, message, imessage, sms$, tell$, let$, send",
    lacks: needs_a_mac,
    tools: &[Entry::of::<SendMessage>()],
};

#[derive(Serialize, Deserialize, JsonSchema)]
struct SendMessage {
    /// A phone number, an address, or a name in Contacts.
    to: String,
    text: String,
}

impl Tool for SendMessage {
    const NAME: &'static str = "message_send";
    const DEED: Deed = Deed::Did("sent a message");
    const ABOUT: &'static str = "Send an iMessage.";
    type Plan = Self;

    fn looks_up(&self) -> Option<&'static str> {
        (!self.to.contains('@') && self.to.contains(char::is_alphabetic))
            .then_some("contact_search")
    }

    async fn prepare(self, services: &Services) -> Result<Call<Self>> {
        let written = self.to.trim();
        let (to, name) = if written.contains('@') || !written.contains(char::is_alphabetic) {
            (written.to_owned(), "")
        } else {
            (number_of(services, written).await?, written)
        };
        let plan = Self {
            to: to.clone(),
            text: self.text.clone(),
        };
        let call = Call::new("send a message", plan).sends_to(vec![to]);
        Ok(call.detail("Contact", name).detail("Message", self.text))
    }

    /// Messages gives no receipt, and a failure does not prove that nothing went.
    async fn run(plan: Self, services: &Services) -> Result<Output> {
        match services
            .programs
            .applescript(SEND, &[&plan.to, &plan.text])
            .await
        {
            Ok(_) => Ok(Output::by_anyone("Messages has taken the message.")),
            Err(Error::Failed(cause)) => Err(Error::Unclear(cause)),
            Err(other) => Err(other),
        }
    }
}

/// Never guesses between two people or two numbers.
async fn number_of(services: &Services, name: &str) -> Result<String> {
    services.may_read("contacts")?;
    let people: Vec<Vec<String>> = services.programs.jxa(NUMBERS, &[name]).await?;
    match people.as_slice() {
        [numbers] if numbers.len() == 1 => Ok(numbers.concat()),
        [] => Err(invalid(
            "no contact has that name; ask the user for the number",
        )),
        _ => Err(invalid(
            "that name gives no single number; ask the user for the full name or number",
        )),
    }
}

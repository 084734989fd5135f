//! Calls on the accessibility bus. Many are sent at once, since the cost is in waiting for each.

use std::sync::LazyLock;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::runtime::Runtime;
use zbus::connection::Builder;
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Type};
use zbus::{Connection, Message};

use crate::error::Doing;
use crate::{Error, Result};

const CALL_LIMIT: Duration = Duration::from_secs(6);

/// An object's bus name and path.
pub(super) type Address = (String, OwnedObjectPath);

/// The callers block, and may themselves be on another runtime's threads.
static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .thread_name("accessibility")
        .enable_all()
        .build()
});

pub(super) fn wait<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> Result<T> {
    let runtime = RUNTIME.as_ref().doing("start the accessibility thread")?;
    let (sender, result) = std::sync::mpsc::channel();
    runtime.spawn(async move { sender.send(work.await).is_ok() });
    result.recv().doing("read the accessibility tree")
}

#[derive(Clone)]
pub(super) struct Bus(Connection);

impl Bus {
    pub(super) fn connect() -> Result<Self> {
        let connected = wait(async {
            let address = match std::env::var("AT_SPI_BUS_ADDRESS") {
                Ok(address) => address,
                Err(_) => {
                    let session = Builder::session()?.method_timeout(CALL_LIMIT).build();
                    let (name, path) = (Some("org.a11y.Bus"), "/org/a11y/bus");
                    let session = session.await?;
                    let reply = session.call_method(name, path, name, "GetAddress", &());
                    reply.await?.body().deserialize()?
                }
            };
            let builder = Builder::address(address.as_str())?;
            builder.method_timeout(CALL_LIMIT).build().await
        });
        connected?.map(Self).doing("reach the accessibility bus")
    }

    pub(super) fn is_closed(&self) -> bool {
        self.0.is_closed()
    }

    /// Calls a method, named with its interface. `None` means that the object has gone, or lacks
    /// the method. Silence is an error: a fact that is merely missing could loosen the gate.
    pub(super) async fn call<R: DeserializeOwned + Type>(
        &self,
        (name, path): (&str, &str),
        (interface, method): (&str, &str),
        arguments: &(impl Serialize + DynamicType),
    ) -> Result<Option<R>> {
        let call = self
            .0
            .call_method(Some(name), path, Some(interface), method, arguments);
        let reply: Message = match call.await {
            Ok(reply) => reply,
            Err(zbus::Error::InputOutput(_)) => return Err(Error::Unresponsive),
            Err(_) => return Ok(None),
        };
        Ok(reply.body().deserialize().ok())
    }

    pub(super) async fn property<R: TryFrom<OwnedValue>>(
        &self,
        object: (&str, &str),
        property: (&str, &str),
    ) -> Result<Option<R>> {
        let get = ("org.freedesktop.DBus.Properties", "Get");
        let value: Option<OwnedValue> = self.call(object, get, &property).await?;
        Ok(value.and_then(|value| value.try_into().ok()))
    }
}

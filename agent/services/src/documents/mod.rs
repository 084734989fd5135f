//! The text of a document. Strangers write these, so each is parsed in a process of its own.

mod convert;
mod markdown;
mod pdf;
#[cfg(test)]
mod tests;

use std::io::{self, Read, Write};
use std::process::{self, Stdio};
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::error::{Attempt, Result, failed, invalid};
use crate::{Services, text};

/// The command on which the program calls [`read_document`].
pub const READ_DOCUMENT: &str = "read-document";
pub(crate) const LARGEST_MB: u64 = 25;

const TIME_LIMIT: Duration = Duration::from_secs(30);
const MEMORY_LIMIT_MB: usize = 1024;
const LONGEST_TEXT_MB: usize = 32;
/// The reader's exit code when it has written a cause in place of the text.
const REFUSED: i32 = 3;
const LOCKED: &str = "it is locked with a password; open it in its app, or save a copy without one";

/// `name` says what a file is where its content does not.
#[expect(clippy::disallowed_methods, reason = "the reader is started here")]
pub(crate) async fn text_of(services: &Services, name: &str, bytes: &[u8]) -> Result<String> {
    const START: &str = "start the document reader";
    if bytes.len() as u64 > LARGEST_MB << 20 {
        return Err(too_large());
    }
    let extension = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    let mut command = Command::new(&services.places.program);
    command.args([READ_DOCUMENT, "--", &text::one_line(extension)]);
    command.env_clear().kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::null()).spawn().could_not(START)?;
    let ended = async {
        if let Some(mut input) = child.stdin.take() {
            input.write_all(bytes).await?;
        }
        child.wait_with_output().await
    };
    let Ok(ended) = tokio::time::timeout(TIME_LIMIT, ended).await else {
        let seconds = TIME_LIMIT.as_secs();
        return Err(failed(format!(
            "reading it takes more than the limit of {seconds} seconds"
        )));
    };
    let ended = ended.could_not(START)?;
    let said = String::from_utf8_lossy(&ended.stdout).into_owned();
    match ended.status.code() {
        Some(0) => Ok(said),
        Some(REFUSED) => Err(failed(said)),
        _ => Err(failed(
            "it is damaged in a way that crashed the document reader",
        )),
    }
}

pub(crate) fn too_large() -> crate::Error {
    invalid(format!("the file is over the limit of {LARGEST_MB} MB"))
}

/// The reader's side: a document on standard input, and its text on standard output.
pub fn read_document(extension: &str) -> io::Result<()> {
    std::thread::spawn(watch_memory);
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    match convert::to_text(&bytes, extension) {
        Ok(text) if text.len() > LONGEST_TEXT_MB << 20 => refuse(&format!(
            "its text is over the limit of {LONGEST_TEXT_MB} MB"
        )),
        Ok(text) => io::stdout().write_all(text.as_bytes()),
        Err(cause) => refuse(&cause.to_string()),
    }
}

/// macOS does not hold a process to a limit on its memory, so the process holds itself to one.
fn watch_memory() {
    let used = || memory_stats::memory_stats().map_or(usize::MAX, |used| used.physical_mem);
    while used() <= MEMORY_LIMIT_MB << 20 {
        std::thread::sleep(Duration::from_millis(10));
    }
    refuse(&format!(
        "reading it takes more than the limit of {MEMORY_LIMIT_MB} MB of memory"
    ));
}

fn refuse(cause: &str) -> ! {
    let mut out = io::stdout().lock();
    // The exit code says that it failed, even if the cause is lost.
    let _ = out.write_all(cause.as_bytes()).and_then(|()| out.flush());
    process::exit(REFUSED)
}

//! A playing or recording stream that can always be let go of.

use std::sync::mpsc;
use std::time::Duration;

use cpal::traits::StreamTrait;

const CLOSING: Duration = Duration::from_secs(1);

/// Closing a stream waits for its thread, and ALSA's PulseAudio plugin can deadlock that thread
/// when the server goes away. So it is closed on another, which is left behind if need be.
pub(crate) struct Running(Option<cpal::Stream>);

impl Running {
    pub(crate) fn start(stream: cpal::Stream) -> Result<Self, cpal::Error> {
        let started = stream.play();
        let running = Self(Some(stream));
        started.map(|()| running)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let (stream, (closed, wait)) = (self.0.take(), mpsc::channel::<()>());
        let _ = std::thread::Builder::new().spawn(move || drop((stream, closed)));
        let _ = wait.recv_timeout(CLOSING);
    }
}

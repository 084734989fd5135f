//! What a script answers with.

use serde_json::Value;

/// One reply, in whichever dialect the request spoke.
#[derive(Clone, Debug)]
pub struct Turn(pub(super) Shape);

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Reply(Reply),
    Error(u16, String),
    Raw(String),
    Hang,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Reply {
    pub(super) text: String,
    pub(super) calls: Vec<(String, Value)>,
    pub(super) stop_reason: Option<String>,
    pub(super) usage: Option<(usize, usize)>,
    pub(super) piece_length: Option<usize>,
    pub(super) break_off: Option<BreakOff>,
}

/// How a stream ends early, after its last piece of content.
#[derive(Clone, Debug)]
pub(super) enum BreakOff {
    Error(String),
    Close,
    Hang,
}

impl Turn {
    /// Words alone.
    pub fn say(text: impl Into<String>) -> Self {
        Self(Shape::Reply(Reply::default())).saying(text)
    }

    /// One tool call.
    pub fn call(name: &str, arguments: Value) -> Self {
        Self::calls([(name, arguments)])
    }

    /// Several tool calls at once.
    pub fn calls<'a>(calls: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let calls = calls
            .into_iter()
            .map(|(name, arguments)| (name.to_owned(), arguments));
        Self(Shape::Reply(Reply {
            calls: calls.collect(),
            ..Reply::default()
        }))
    }

    /// An error in the service's own shape, such as `error(429, "ThrottlingException")`.
    pub fn error(status: u16, name: &str) -> Self {
        Self(Shape::Error(status, name.into()))
    }

    /// No answer, for as long as the client waits.
    pub fn hang() -> Self {
        Self(Shape::Hang)
    }

    /// Status 200 with exactly this body.
    pub fn raw(body: impl ToString) -> Self {
        Self(Shape::Raw(body.to_string()))
    }

    /// Puts words before the calls.
    #[must_use]
    pub fn saying(self, text: impl Into<String>) -> Self {
        self.with(|reply| reply.text = text.into())
    }

    /// Gives another stop reason, such as `max_tokens` or `malformed_tool_use`.
    #[must_use]
    pub fn stopping_with(self, reason: &str) -> Self {
        self.with(|reply| reply.stop_reason = Some(reason.into()))
    }

    /// Bills these tokens. Otherwise a token is four bytes of text.
    #[must_use]
    pub fn billing(self, input: usize, output: usize) -> Self {
        self.with(|reply| reply.usage = Some((input, output)))
    }

    /// Streams text and arguments this many characters at a time. Otherwise it is three.
    #[must_use]
    pub fn in_pieces_of(self, characters: usize) -> Self {
        self.with(|reply| reply.piece_length = Some(characters))
    }

    /// Ends a stream with an error, such as `throttlingException`, in place of its stop event.
    #[must_use]
    pub fn then_error(self, name: &str) -> Self {
        self.with(|reply| reply.break_off = Some(BreakOff::Error(name.into())))
    }

    /// Closes a stream before its stop event.
    #[must_use]
    pub fn then_close(self) -> Self {
        self.with(|reply| reply.break_off = Some(BreakOff::Close))
    }

    /// Stalls a stream before its stop event.
    #[must_use]
    pub fn then_hang(self) -> Self {
        self.with(|reply| reply.break_off = Some(BreakOff::Hang))
    }

    fn with(mut self, change: impl FnOnce(&mut Reply)) -> Self {
        let Shape::Reply(reply) = &mut self.0 else {
            panic!("only words and calls can be adjusted");
        };
        change(reply);
        self
    }
}

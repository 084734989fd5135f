//! The vocabulary that each dialect's allow-list is written in.

/// What a field may hold, and what is done to it on the way out.
pub enum Shape {
    /// Words. They are masked.
    Text,
    /// Any JSON. Its keys, strings and numbers are masked.
    Json,
    /// A string that should hold JSON, as a tool call's arguments do.
    JsonText,
    /// A JSON Schema: masked like any JSON, but its bounds stay numbers.
    Schema,
    /// Converse's image block. It is redacted.
    ImageBlock,
    /// An image in a `data:` URL. It is redacted.
    ImageUrl,
    /// The `source` of a Messages image. It is redacted.
    ImageSource,
    /// A number, sent as it is.
    Number,
    /// True or false.
    Flag,
    /// One of these words.
    Word(&'static [&'static str]),
    /// An identifier that says where the request goes: a model's or a guardrail's.
    Address,
    /// The name of a tool or a schema. A value in it is masked, and put back in the reply's calls.
    Name,
    /// The id of a tool call, where the call is made.
    CallId,
    /// The id of a tool call, where it is answered. The rest of that object is the tool's output.
    AnsweredId,
    /// The name of the tool that is called.
    CalledName,
    /// A message's role. The rest of that object is in its voice.
    Role(&'static [&'static str]),
    /// The client's own content, whose values are not the user's.
    Described(&'static str, &'static Shape),
    /// A list of the same shape.
    List(&'static Shape),
    /// An object with these fields and no others. They are masked in this order, whatever order the
    /// client wrote them in, so that placeholders stay the same as a conversation grows.
    Fields(&'static [(&'static str, Shape)]),
    /// An object whose `type` picks its fields. The empty name is for an object with no type.
    Typed(&'static [(&'static str, Shape)]),
    /// Content in the voice of this role, where the request names none.
    As(&'static str, &'static Shape),
    /// Something that a provider wants back just as it gave it. It is left out unless it has a
    /// [`Verbatim`](Self::Verbatim), and each of those came from a provider through this process.
    Echo(&'static Shape),
    /// A string within an [`Echo`](Self::Echo).
    Verbatim,
    /// The first shape for a string, and the second for anything else.
    StringOr(&'static Shape, &'static Shape),
    /// Accepted and left out: it can't be masked, and the reply does not depend on it.
    Dropped,
    /// Refused, as this kind of thing.
    Refused(&'static str),
    /// Refused unless false, since the provider would keep or do this beyond the vault and the gate.
    Remote(&'static str),
}

/// Whether `text` is short and holds only what ids and tool names are made of.
pub fn is_identifier(text: &str) -> bool {
    text.len() <= 256
        && text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-.:/".contains(c))
}

//! Every field of a chat completion request that may pass.

use hushgate_gateway::masking::Shape::{
    self, Address, AnsweredId, CallId, CalledName, Described, Dropped, Echo, Fields, Flag,
    ImageUrl, JsonText, List, Name, Number, Refused, Role, Schema, StringOr, Text, Verbatim, Word,
};

pub(in crate::api) const REQUEST: Shape = Fields(&[
    ("audio", Refused("a request for audio")),
    ("model", Address),
    (
        "tools",
        List(&Fields(&[
            ("type", FUNCTION),
            ("function", Described("a tool's description", &TOOL)),
        ])),
    ),
    ("response_format", RESPONSE_FORMAT),
    ("messages", List(&MESSAGE)),
    ("stop", StringOr(&Text, &List(&Text))),
    (
        "tool_choice",
        StringOr(&Word(&["auto", "none", "required"]), &NAMED_TOOL),
    ),
    ("parallel_tool_calls", Flag),
    ("stream", Flag),
    (
        "stream_options",
        Fields(&[("include_usage", Flag), ("include_obfuscation", Dropped)]),
    ),
    ("frequency_penalty", Number),
    ("max_completion_tokens", Number),
    ("max_tokens", Number),
    ("min_p", Number),
    ("n", Number),
    ("presence_penalty", Number),
    ("repetition_penalty", Number),
    ("seed", Number),
    ("temperature", Number),
    ("top_k", Number),
    ("top_p", Number),
    ("modalities", List(&Word(&["text"]))),
    (
        "reasoning_effort",
        Word(&["none", "minimal", "low", "medium", "high", "xhigh"]),
    ),
    (
        "service_tier",
        Word(&["auto", "default", "flex", "priority", "scale"]),
    ),
    ("verbosity", Word(&["low", "medium", "high"])),
    ("chat_template_kwargs", Fields(&[("enable_thinking", Flag)])),
    ("store", Flag),
    ("metadata", Dropped),
    ("prompt_cache_key", Dropped),
    ("prompt_cache_retention", Dropped),
    (
        "thinking",
        Fields(&[("type", Word(&["enabled", "disabled"]))]),
    ),
    ("safety_identifier", Dropped),
    ("user", Dropped),
]);

const FUNCTION: Shape = Word(&["function"]);

const TOOL: Shape = Fields(&[
    ("name", Name),
    ("description", Text),
    ("parameters", Schema),
    ("strict", Flag),
]);

const NAMED_TOOL: Shape = Fields(&[("type", FUNCTION), ("function", Fields(&[("name", Name)]))]);

const RESPONSE_FORMAT: Shape = Fields(&[
    ("type", Word(&["text", "json_object", "json_schema"])),
    (
        "json_schema",
        Fields(&[
            ("name", Name),
            ("description", Text),
            ("schema", Schema),
            ("strict", Flag),
        ]),
    ),
]);

const MESSAGE: Shape = Fields(&[
    ("audio", Refused("audio")),
    (
        "role",
        Role(&["system", "developer", "user", "assistant", "tool"]),
    ),
    ("tool_call_id", AnsweredId),
    ("content", StringOr(&Text, &List(&PART))),
    ("refusal", Text),
    ("tool_calls", List(&CALL)),
    // A participant's name. Providers refuse a placeholder there.
    ("name", Dropped),
    // Clients send a reply back as they got it, with whatever their library added.
    ("annotations", Dropped),
    ("parsed", Dropped),
    ("reasoning", Dropped),
    // Thinking models want it back beside their calls.
    ("reasoning_content", Text),
    ("provider_specific_fields", Dropped),
]);

const PART: Shape = Fields(&[
    ("audio_url", Refused("audio")),
    ("file", Refused("a document")),
    ("input_audio", Refused("audio")),
    ("video_url", Refused("a video")),
    ("type", Word(&["text", "image_url", "refusal"])),
    ("text", Text),
    ("refusal", Text),
    (
        "image_url",
        StringOr(
            &ImageUrl,
            &Fields(&[
                ("url", ImageUrl),
                ("detail", Word(&["auto", "low", "high"])),
            ]),
        ),
    ),
    ("cache_control", Dropped),
]);

const CALL: Shape = Fields(&[
    ("id", CallId),
    ("type", FUNCTION),
    (
        "function",
        Fields(&[
            ("name", CalledName),
            ("arguments", JsonText),
            ("parsed_arguments", Dropped),
        ]),
    ),
    ("index", Dropped),
    (
        "extra_content",
        Echo(&Fields(&[(
            "google",
            Fields(&[("thought_signature", Verbatim)]),
        )])),
    ),
]);

//! Every field of a Responses request that may pass.

use hushgate_gateway::masking::Shape::{
    self, Address, AnsweredId, As, CallId, CalledName, Described, Dropped, Echo, Fields, Flag,
    ImageUrl, Json, JsonText, List, Name, Number, Refused, Remote, Role, Schema, StringOr, Text,
    Typed, Verbatim, Word,
};

pub(in crate::api) const REQUEST: Shape = Fields(&[
    (
        "previous_response_id",
        Remote("names a reply that the provider keeps; send the whole history in `input`"),
    ),
    (
        "conversation",
        Remote("names a conversation that the provider keeps"),
    ),
    ("prompt", Remote("names a prompt that the provider keeps")),
    ("background", Remote("has the provider keep the reply")),
    ("store", Remote("has the provider keep the reply")),
    ("model", Address),
    ("tools", TOOLS),
    (
        "text",
        Described(
            "the answer's format",
            &Fields(&[
                ("format", FORMAT),
                ("verbosity", Word(&["low", "medium", "high"])),
            ]),
        ),
    ),
    ("instructions", Text),
    ("input", StringOr(&As("user", &Text), &List(&ITEM))),
    (
        "tool_choice",
        StringOr(
            &Word(&["auto", "none", "required"]),
            &Fields(&[("type", Word(&["function", "custom"])), ("name", Name)]),
        ),
    ),
    (
        "reasoning",
        Fields(&[
            (
                "effort",
                Word(&["none", "minimal", "low", "medium", "high", "xhigh"]),
            ),
            ("summary", Word(&["auto", "concise", "detailed"])),
            ("context", Word(&["auto", "current_turn", "all_turns"])),
        ]),
    ),
    ("include", List(&Word(&["reasoning.encrypted_content"]))),
    ("parallel_tool_calls", Flag),
    ("stream", Flag),
    ("max_output_tokens", Number),
    ("max_tool_calls", Number),
    ("temperature", Number),
    ("top_p", Number),
    ("truncation", Word(&["auto", "disabled"])),
    (
        "service_tier",
        Word(&["auto", "default", "flex", "priority", "scale"]),
    ),
    ("client_metadata", Dropped),
    ("metadata", Dropped),
    ("prompt_cache_key", Dropped),
    ("prompt_cache_retention", Dropped),
    ("safety_identifier", Dropped),
    ("stream_options", Dropped),
    ("user", Dropped),
]);

const HOSTED: Shape = Remote("is a tool that the provider runs");

const FUNCTION: Shape = Fields(&[
    ("name", Name),
    ("description", Text),
    ("parameters", Schema),
    ("strict", Flag),
    ("defer_loading", Flag),
]);
const CUSTOM: Shape = Fields(&[
    ("name", Name),
    ("description", Text),
    (
        "format",
        Fields(&[
            ("type", Word(&["text", "grammar"])),
            ("syntax", Word(&["lark", "regex"])),
            ("definition", Text),
        ]),
    ),
    ("defer_loading", Flag),
]);
const BY_CLIENT: (&str, Shape) = ("execution", Word(&["client"]));
const TOOLS: Shape = List(&Described("a tool's description", &TOOL));

const TOOL: Shape = Typed(&[
    ("function", FUNCTION),
    ("custom", CUSTOM),
    (
        "namespace",
        Fields(&[
            ("name", Name),
            ("description", Text),
            (
                "tools",
                List(&Typed(&[("function", FUNCTION), ("custom", CUSTOM)])),
            ),
        ]),
    ),
    (
        "tool_search",
        Fields(&[BY_CLIENT, ("description", Text), ("parameters", Schema)]),
    ),
    ("code_interpreter", HOSTED),
    ("file_search", HOSTED),
    ("image_generation", HOSTED),
    ("mcp", HOSTED),
    ("web_search", HOSTED),
    ("web_search_preview", HOSTED),
]);

const FORMAT: Shape = Fields(&[
    ("type", Word(&["text", "json_object", "json_schema"])),
    ("name", Name),
    ("description", Text),
    ("schema", Schema),
    ("strict", Flag),
]);

const CONTENT: Shape = StringOr(
    &Text,
    &List(&Typed(&[
        ("input_text", Fields(&[("text", Text)])),
        (
            "output_text",
            Fields(&[
                ("text", Text),
                ("annotations", List(&Dropped)),
                ("logprobs", Dropped),
                ("parsed", Dropped),
            ]),
        ),
        ("refusal", Fields(&[("refusal", Text)])),
        (
            "input_image",
            Fields(&[
                ("file_id", Remote("names a file at the provider")),
                ("image_url", ImageUrl),
                ("detail", Word(&["auto", "low", "high", "original"])),
            ]),
        ),
        ("input_file", Refused("a document")),
        ("input_audio", Refused("audio")),
    ])),
);

// An item's id would be looked up among what the provider keeps, and it keeps nothing.
const MESSAGE: Shape = Fields(&[
    ("role", Role(&["system", "developer", "user", "assistant"])),
    ("content", CONTENT),
    ("phase", Word(&["commentary", "final_answer"])),
    ("id", Dropped),
    ("status", Dropped),
]);
const OUTPUT: Shape = Fields(&[
    ("call_id", AnsweredId),
    ("output", CONTENT),
    ("name", Dropped),
    ("namespace", Dropped),
    ("id", Dropped),
    ("status", Dropped),
]);

const ITEM: Shape = Typed(&[
    ("", MESSAGE),
    ("message", MESSAGE),
    (
        "function_call",
        As(
            "assistant",
            &Fields(&[
                ("call_id", CallId),
                ("name", CalledName),
                ("namespace", Name),
                ("arguments", JsonText),
                ("parsed_arguments", Dropped),
                ("id", Dropped),
                ("status", Dropped),
            ]),
        ),
    ),
    (
        "custom_tool_call",
        As(
            "assistant",
            &Fields(&[
                ("call_id", CallId),
                ("name", CalledName),
                ("namespace", Name),
                ("input", Text),
                ("id", Dropped),
                ("status", Dropped),
            ]),
        ),
    ),
    (
        "tool_search_call",
        As(
            "assistant",
            &Fields(&[
                ("call_id", CallId),
                BY_CLIENT,
                ("arguments", Json),
                ("id", Dropped),
                ("status", Dropped),
            ]),
        ),
    ),
    (
        "tool_search_output",
        Fields(&[
            ("call_id", AnsweredId),
            BY_CLIENT,
            ("tools", TOOLS),
            ("id", Dropped),
            ("status", Word(&["completed", "incomplete"])),
        ]),
    ),
    (
        "additional_tools",
        Fields(&[
            ("role", Role(&["developer"])),
            ("tools", TOOLS),
            ("id", Dropped),
        ]),
    ),
    ("function_call_output", OUTPUT),
    ("custom_tool_call_output", OUTPUT),
    (
        "reasoning",
        Echo(&Fields(&[
            ("encrypted_content", Verbatim),
            ("summary", List(&Dropped)),
            ("content", Dropped),
            ("id", Dropped),
            ("status", Dropped),
        ])),
    ),
    (
        "item_reference",
        Remote("names an item that the provider keeps; set `store` to false"),
    ),
]);

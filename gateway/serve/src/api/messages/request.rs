//! Every field of a Messages request that may pass.

use hushgate_gateway::masking::Shape::{
    self, Address, AnsweredId, CallId, CalledName, Described, Dropped, Echo, Fields, Flag,
    ImageSource, Json, List, Name, Number, Refused, Remote, Role, Schema, StringOr, Text, Typed,
    Verbatim, Word,
};

pub(in crate::api) const REQUEST: Shape = Fields(&[
    ("container", Remote("asks for a container at the provider")),
    ("mcp_servers", Remote("has the provider call other servers")),
    ("model", Address),
    (
        "tools",
        List(&Described(
            "a tool's description",
            &Typed(&[("", TOOL), ("custom", TOOL)]),
        )),
    ),
    (
        "output_config",
        Described(
            "the answer's format",
            &Fields(&[EFFORT, ("format", FORMAT)]),
        ),
    ),
    ("output_format", Described("the answer's format", &FORMAT)),
    ("system", StringOr(&Text, &List(&Typed(&[("text", TEXT)])))),
    (
        "messages",
        List(&Fields(&[
            ("role", Role(&["user", "assistant", "system"])),
            ("content", StringOr(&Text, &List(&BLOCK))),
            ("output_config", Fields(&[EFFORT])),
        ])),
    ),
    ("stop_sequences", List(&Text)),
    (
        "tool_choice",
        Fields(&[
            ("type", Word(&["auto", "any", "tool", "none"])),
            ("name", Name),
            ("disable_parallel_tool_use", Flag),
        ]),
    ),
    (
        "thinking",
        Fields(&[
            ("type", Word(&["enabled", "disabled", "adaptive"])),
            ("budget_tokens", Number),
            ("display", Word(&["summarized", "omitted"])),
        ]),
    ),
    ("cache_control", CACHE),
    ("max_tokens", Number),
    ("temperature", Number),
    ("top_k", Number),
    ("top_p", Number),
    ("stream", Flag),
    ("service_tier", Word(&["auto", "standard_only"])),
    ("speed", Word(&["standard", "fast"])),
    ("inference_geo", Word(&["global", "us"])),
    // It only trims the history to save tokens, or has the provider summarise it in blocks of its own.
    ("context_management", Dropped),
    ("metadata", Dropped),
]);

const EFFORT: (&str, Shape) = ("effort", Word(&["low", "medium", "high", "xhigh", "max"]));
const CACHE: Shape = Fields(&[
    ("type", Word(&["ephemeral"])),
    ("ttl", Word(&["5m", "1h"])),
    ("scope", Dropped),
]);
const FORMAT: Shape = Fields(&[("type", Word(&["json_schema"])), ("schema", Schema)]);
const TEXT: Shape = Fields(&[
    ("text", Text),
    ("cache_control", CACHE),
    ("citations", Dropped),
    ("parsed_output", Dropped),
]);
const IMAGE: Shape = Fields(&[("source", ImageSource), ("cache_control", CACHE)]);

const TOOL: Shape = Fields(&[
    ("name", Name),
    ("description", Text),
    ("input_schema", Schema),
    ("input_examples", Json),
    ("strict", Flag),
    ("cache_control", CACHE),
    // A call is held whole in any case.
    ("eager_input_streaming", Dropped),
    ("defer_loading", Flag),
]);

const BLOCK: Shape = Typed(&[
    ("text", TEXT),
    ("image", IMAGE),
    ("document", Refused("a document")),
    ("container_upload", Remote("names a file at the provider")),
    (
        "tool_use",
        Fields(&[
            ("id", CallId),
            ("name", CalledName),
            ("input", Json),
            ("cache_control", CACHE),
            ("caller", Dropped),
        ]),
    ),
    (
        "tool_result",
        Fields(&[
            ("tool_use_id", AnsweredId),
            (
                "content",
                StringOr(
                    &Text,
                    &List(&Typed(&[
                        ("text", TEXT),
                        ("image", IMAGE),
                        ("document", Refused("a document")),
                        ("tool_reference", Fields(&[("tool_name", Name)])),
                    ])),
                ),
            ),
            ("is_error", Flag),
            ("cache_control", CACHE),
        ]),
    ),
    (
        "thinking",
        Echo(&Fields(&[("thinking", Verbatim), ("signature", Verbatim)])),
    ),
    ("redacted_thinking", Echo(&Fields(&[("data", Verbatim)]))),
]);

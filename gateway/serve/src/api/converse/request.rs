//! Every field of a Converse request that may pass.

use hushgate_gateway::masking::Shape::{
    self, Address, AnsweredId, CallId, CalledName, Described, Dropped, Fields, Flag, ImageBlock,
    Json, JsonText, List, Name, Number, Refused, Role, Schema, Text, Word,
};

pub(in crate::api) const REQUEST: Shape = Fields(&[
    (
        "system",
        List(&Fields(&[
            ("text", Text),
            ("guardContent", GUARDED),
            ("cachePoint", CACHE_POINT),
        ])),
    ),
    (
        "toolConfig",
        Fields(&[("tools", List(&TOOL)), ("toolChoice", TOOL_CHOICE)]),
    ),
    (
        "messages",
        List(&Fields(&[
            ("role", Role(&["user", "assistant", "system"])),
            ("content", List(&BLOCK)),
        ])),
    ),
    ("inferenceConfig", INFERENCE),
    ("outputConfig", Described("the answer's format", &OUTPUT)),
    ("additionalModelRequestFields", MODEL_FIELDS),
    ("additionalModelResponseFieldPaths", List(&Text)),
    ("guardrailConfig", GUARDRAIL),
    (
        "performanceConfig",
        Fields(&[("latency", Word(&["standard", "optimized"]))]),
    ),
    (
        "serviceTier",
        Fields(&[("type", Word(&["priority", "default", "flex", "reserved"]))]),
    ),
    ("requestMetadata", Dropped),
]);

const BLOCK: Shape = Fields(&[
    ("audio", Refused("audio")),
    ("document", Refused("a document")),
    ("video", Refused("a video")),
    ("text", Text),
    ("image", ImageBlock),
    (
        "toolUse",
        Fields(&[
            ("toolUseId", CallId),
            ("name", CalledName),
            ("input", Json),
            ("type", Dropped),
        ]),
    ),
    ("toolResult", TOOL_RESULT),
    ("guardContent", GUARDED),
    ("cachePoint", CACHE_POINT),
    // Its signature is opaque, and holds only for text that masking has not touched.
    ("reasoningContent", Dropped),
]);

const TOOL_RESULT: Shape = Fields(&[
    ("toolUseId", AnsweredId),
    (
        "content",
        List(&Fields(&[
            ("document", Refused("a document")),
            ("video", Refused("a video")),
            ("text", Text),
            ("json", Json),
            ("image", ImageBlock),
        ])),
    ),
    ("status", Word(&["success", "error"])),
]);

const TOOL: Shape = Fields(&[
    (
        "toolSpec",
        Described(
            "a tool's description",
            &Fields(&[
                ("name", Name),
                ("description", Text),
                ("inputSchema", Fields(&[("json", Schema)])),
                ("strict", Flag),
            ]),
        ),
    ),
    ("cachePoint", CACHE_POINT),
]);

const TOOL_CHOICE: Shape = Fields(&[
    ("auto", Fields(&[])),
    ("any", Fields(&[])),
    ("tool", Fields(&[("name", Name)])),
]);

const OUTPUT: Shape = Fields(&[(
    "textFormat",
    Fields(&[
        ("type", Word(&["json_schema"])),
        (
            "structure",
            Fields(&[(
                "jsonSchema",
                Fields(&[("name", Name), ("description", Text), ("schema", JsonText)]),
            )]),
        ),
    ]),
)]);

const INFERENCE: Shape = Fields(&[
    ("maxTokens", Number),
    ("temperature", Number),
    ("topP", Number),
    ("stopSequences", List(&Text)),
]);

/// Bedrock hands these to the model unread, so they could hold tools or media of any kind.
const MODEL_FIELDS: Shape = Fields(&[
    ("inferenceConfig", Fields(&[("topK", Number)])),
    ("top_k", Number),
    (
        "reasoningConfig",
        Fields(&[
            ("type", Word(&["enabled", "disabled"])),
            ("maxReasoningEffort", Word(&["low", "medium", "high"])),
        ]),
    ),
]);

const GUARDRAIL: Shape = Fields(&[
    ("guardrailIdentifier", Address),
    ("guardrailVersion", Address),
    ("trace", Word(&["enabled", "disabled", "enabled_full"])),
    ("streamProcessingMode", Word(&["sync", "async"])),
]);

const GUARDED: Shape = Fields(&[
    (
        "text",
        Fields(&[
            ("text", Text),
            (
                "qualifiers",
                List(&Word(&["grounding_source", "query", "guard_content"])),
            ),
        ]),
    ),
    ("image", ImageBlock),
]);

const CACHE_POINT: Shape = Fields(&[("type", Word(&["default"])), ("ttl", Word(&["5m", "1h"]))]);

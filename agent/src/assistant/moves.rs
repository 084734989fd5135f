//! The calls that only steer a loop. They read and change nothing, so they never reach the gate.

use hushgate_gateway::masking::Masked;
use hushgate_gateway::model::ToolSpec;
use serde_json::json;

use crate::schema::one_string;

const AREA: &str = "assistant";

pub(super) fn use_screen() -> ToolSpec {
    ToolSpec::constant(
        AREA,
        "use_screen",
        "Look at the screen and work on it step by step. Use it for any question about what is on the screen, and for any job in an app that no other tool does.",
        || one_string("goal", "The request, with misheard words repaired."),
    )
}

pub(super) fn load_tools(areas: &[&Masked]) -> ToolSpec {
    let about = "Get more tools, when none of those here does the job. The areas are: ";
    let mut spec = ToolSpec::constant(AREA, "load_tools", about, || {
        one_string("area", "One of the areas.")
    });
    for (index, area) in areas.iter().enumerate() {
        spec.description
            .push_constant(if index == 0 { "" } else { ", " });
        spec.description.push(area);
    }
    spec.description.push(&Masked::constant("."));
    spec
}

pub(super) fn on_screen() -> Vec<ToolSpec> {
    vec![
        ToolSpec::constant(AREA, "plan", "Write down the steps.", || {
            one_string("steps", "A short numbered list.")
        }),
        ToolSpec::constant(
            AREA,
            "note",
            "Keep something from this view for later. Your notes stay, and earlier views do not.",
            || one_string("text", "What you will need, with its placeholders."),
        ),
        ToolSpec::constant(
            AREA,
            "wait",
            "Wait for something that is still loading, then look again.",
            || json!({ "type": "object", "properties": {} }),
        ),
        ToolSpec::constant(
            AREA,
            "done",
            "Finish, once the latest view shows that the request is met, or to answer a question about the screen.",
            || {
                one_string(
                    "summary",
                    "What to tell the user: the answer, or what was done.",
                )
            },
        ),
        ToolSpec::constant(
            AREA,
            "give_up",
            "Stop, because the request cannot be met.",
            || one_string("reason", "What to tell the user."),
        ),
    ]
}

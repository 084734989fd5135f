"""Calls the gateway through the real boto3, openai or anthropic client, set up as docs/api.md says.

Usage: driver.py boto3|openai|responses|anthropic.
 Each input line is {"request", "stream", "hang_up"}, where the
request holds the client's own keyword arguments. Each output line is what the client made of
the reply, in one shape for all of them. The tests do all the judging.
"""

import base64
import json
import sys


def with_bytes(node):
    """boto3 wants an image's bytes, which JSON can't carry."""
    if isinstance(node, list):
        return [with_bytes(item) for item in node]
    if isinstance(node, dict):
        return {
            key: base64.b64decode(value) if key == "bytes" else with_bytes(value)
            for key, value in node.items()
        }
    return node


def gather_converse_stream(stream, hang_up):
    blocks, reply = [], {}
    for event in stream:
        ((kind, body),) = event.items()
        if kind == "contentBlockStart":
            assert body["contentBlockIndex"] == len(blocks)
            blocks.append({"toolUse": {**body["start"]["toolUse"], "input": ""}})
        elif kind == "contentBlockDelta":
            index, delta = body["contentBlockIndex"], body["delta"]
            if index == len(blocks):
                blocks.append({"text": ""})
            if "text" in delta:
                blocks[index]["text"] += delta["text"]
            else:
                blocks[index]["toolUse"]["input"] += delta["toolUse"]["input"]
            if hang_up:
                stream.close()
                return {"output": {"message": {"content": blocks}}}
        elif kind == "contentBlockStop":
            if call := blocks[body["contentBlockIndex"]].get("toolUse"):
                call["input"] = json.loads(call["input"])
        elif kind in ("messageStop", "metadata"):
            reply.update(body)
    return {**reply, "output": {"message": {"role": "assistant", "content": blocks}}}


def boto3_caller():
    import boto3
    from botocore.config import Config
    from botocore.exceptions import ClientError

    retries = {"mode": "standard", "total_max_attempts": 2}
    client = boto3.client("bedrock-runtime", config=Config(retries=retries, read_timeout=180))

    def call(request, stream, hang_up):
        try:
            if stream:
                events = client.converse_stream(**with_bytes(request))["stream"]
                reply = gather_converse_stream(events, hang_up)
            else:
                reply = client.converse(**with_bytes(request))
        except ClientError as error:
            return {
                "error": type(error).__name__,
                "status": error.response.get("ResponseMetadata", {}).get("HTTPStatusCode"),
                "detail": str(error),
            }
        message = reply["output"]["message"]
        calls = [block["toolUse"] for block in message["content"] if "toolUse" in block]
        return {
            "message": message,
            "text": "".join(block.get("text", "") for block in message["content"]),
            "calls": [[call["name"], call["input"]] for call in calls],
            "ids": [call["toolUseId"] for call in calls],
            "stop": reply.get("stopReason"),
            "tokens": reply.get("usage", {}).get("totalTokens"),
        }

    return call


def failure(error):
    return {
        "error": type(error).__name__,
        "status": getattr(error, "status_code", None),
        "detail": str(error),
    }


def openai_caller():
    import openai

    client = openai.OpenAI(max_retries=1)

    def call(request, stream, hang_up):
        try:
            if stream:
                options = {"stream_options": {"include_usage": True}}
                with client.chat.completions.stream(**request, **options) as events:
                    for event in events:
                        if hang_up and event.type == "content.delta" and event.delta:
                            return {"text": event.snapshot}
                    reply = events.get_final_completion()
            else:
                reply = client.chat.completions.create(**request)
        except openai.APIError as error:
            return failure(error)
        (choice,) = reply.choices
        calls = choice.message.tool_calls or []
        return {
            "message": choice.message.model_dump(),
            "text": choice.message.content or "",
            "calls": [[call.function.name, json.loads(call.function.arguments)] for call in calls],
            "ids": [call.id for call in calls],
            "stop": choice.finish_reason,
            "tokens": reply.usage.total_tokens,
        }

    return call


def responses_caller():
    import openai

    client = openai.OpenAI(max_retries=1)

    def call(request, stream, hang_up):
        try:
            if stream:
                with client.responses.stream(**request) as events:
                    for event in events:
                        if hang_up and event.type == "response.output_text.delta":
                            return {"text": event.snapshot}
                    reply = events.get_final_response()
            else:
                reply = client.responses.create(**request)
        except openai.APIError as error:
            return failure(error)
        calls = [item for item in reply.output if item.type == "function_call"]
        return {
            "message": [item.model_dump() for item in reply.output],
            "text": reply.output_text,
            "calls": [[call.name, json.loads(call.arguments)] for call in calls],
            "ids": [call.call_id for call in calls],
            "stop": reply.status,
            "tokens": reply.usage.total_tokens,
        }

    return call


def anthropic_caller():
    import anthropic

    client = anthropic.Anthropic(max_retries=1)

    def call(request, stream, hang_up):
        try:
            if stream:
                with client.messages.stream(**request) as events:
                    for text in events.text_stream:
                        if hang_up and text:
                            return {"text": text}
                    reply = events.get_final_message()
            else:
                reply = client.messages.create(**request)
        except anthropic.APIError as error:
            return failure(error)
        calls = [block for block in reply.content if block.type == "tool_use"]
        return {
            "message": {"role": "assistant", "content": [it.model_dump() for it in reply.content]},
            "text": "".join(block.text for block in reply.content if block.type == "text"),
            "calls": [[call.name, call.input] for call in calls],
            "ids": [call.id for call in calls],
            "stop": reply.stop_reason,
            "tokens": reply.usage.input_tokens + reply.usage.output_tokens,
        }

    return call


def main():
    call = globals()[f"{sys.argv[1]}_caller"]()
    for line in sys.stdin:
        print(json.dumps(call(**json.loads(line))), flush=True)


if __name__ == "__main__":
    main()

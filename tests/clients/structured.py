"""Asks each library for structured output in its default way, and prints what it got, a line each."""

import json
import sys

import anthropic
import boto3
import instructor
import litellm
import openai
from agents import Agent, Runner, set_tracing_disabled
from langchain_anthropic import ChatAnthropic
from langchain_aws import ChatBedrockConverse
from langchain_openai import ChatOpenAI
from pydantic import BaseModel
from pydantic_ai import Agent as PydanticAgent


class Contact(BaseModel):
    """Whom the text is about."""

    email: str


TEXT = sys.argv[1]
ASK = [{"role": "user", "content": TEXT}]
NOVA, GPT, CLAUDE = "us.amazon.nova-2-lite-v1:0", "gpt-4.1", "claude-sonnet-5-5"


def with_boto3():
    schema = {"name": "Contact", "schema": json.dumps(Contact.model_json_schema())}
    reply = boto3.client("bedrock-runtime").converse(
        modelId=NOVA,
        messages=[{"role": "user", "content": [{"text": TEXT}]}],
        outputConfig={"textFormat": {"type": "json_schema", "structure": {"jsonSchema": schema}}},
    )
    return Contact.model_validate_json(reply["output"]["message"]["content"][0]["text"])


def with_litellm(model):
    reply = litellm.completion(model=model, messages=ASK, response_format=Contact)
    return Contact.model_validate_json(reply.choices[0].message.content)


def with_langchain(chat):
    return chat.with_structured_output(Contact).invoke(TEXT)


def with_instructor(model, **more):
    return instructor.from_provider(model).create(response_model=Contact, messages=ASK, **more)


def with_pydantic_ai(model):
    return PydanticAgent(model, output_type=Contact).run_sync(TEXT).output


def with_agents():
    # It would send each run's trace to OpenAI, past the gateway.
    set_tracing_disabled(True)
    return Runner.run_sync(Agent(name="reader", output_type=Contact), TEXT).final_output


def with_openai():
    reply = openai.chat.completions.parse(model=GPT, messages=ASK, response_format=Contact)
    return reply.choices[0].message.parsed


def with_responses():
    return openai.responses.parse(model=GPT, input=TEXT, text_format=Contact).output_parsed


def with_anthropic():
    parse = anthropic.Anthropic().messages.parse
    return parse(model=CLAUDE, max_tokens=99, messages=ASK, output_format=Contact).parsed_output


WAYS = {
    "openai": with_openai,
    "openai, Responses": with_responses,
    "anthropic": with_anthropic,
    "boto3": with_boto3,
    "LangChain, OpenAI": lambda: with_langchain(ChatOpenAI(model=GPT)),
    "LangChain, Anthropic": lambda: with_langchain(ChatAnthropic(model=CLAUDE)),
    "LangChain, Bedrock": lambda: with_langchain(ChatBedrockConverse(model=NOVA)),
    "pydantic-ai, OpenAI": lambda: with_pydantic_ai(f"openai:{GPT}"),
    "pydantic-ai, Anthropic": lambda: with_pydantic_ai(f"anthropic:{CLAUDE}"),
    "pydantic-ai, Bedrock": lambda: with_pydantic_ai("bedrock:us.meta.llama4-scout-17b-instruct-v1:0"),
    "instructor, OpenAI": lambda: with_instructor(f"openai/{GPT}"),
    "instructor, Anthropic": lambda: with_instructor(f"anthropic/{CLAUDE}", max_tokens=99),
    "instructor, Bedrock": lambda: with_instructor(f"bedrock/{NOVA}"),
    "LiteLLM, OpenAI": lambda: with_litellm(f"openai/{GPT}"),
    "LiteLLM, Anthropic": lambda: with_litellm(f"anthropic/{CLAUDE}"),
    "LiteLLM, Bedrock": lambda: with_litellm(f"bedrock/{NOVA}"),
    "Agents SDK": with_agents,
}

litellm.suppress_debug_info = True
for name, way in WAYS.items():
    print(json.dumps({"client": name, "got": way().email}), flush=True)

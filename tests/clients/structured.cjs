// Asks each JavaScript client for structured output in its default way, and prints what it got, a line each.
const { bedrock } = require("@ai-sdk/amazon-bedrock");
const { createAnthropic } = require("@ai-sdk/anthropic");
const { openai } = require("@ai-sdk/openai");
const aws = require("@aws-sdk/client-bedrock-runtime");
const { generateText, Output } = require("ai");
const { z } = require("zod");

const prompt = process.argv[2];
const nova = "us.amazon.nova-2-lite-v1:0";
const anthropic = createAnthropic({ baseURL: `${process.env.ANTHROPIC_BASE_URL}/v1` });
const output = Output.object({ schema: z.object({ email: z.string() }) });
const ask = (model) => async () => (await generateText({ model, prompt, output })).output;

const ways = {
  "AI SDK, Responses": ask(openai("gpt-4.1")),
  "AI SDK, chat": ask(openai.chat("gpt-4.1")),
  "AI SDK, Anthropic": ask(anthropic("claude-sonnet-4-5")),
  "AI SDK, Bedrock": ask(bedrock("us.meta.llama4-scout-17b-instruct-v1:0")),
  "AWS SDK, over HTTP/2": async () => {
    const request = { modelId: nova, messages: [{ role: "user", content: [{ text: prompt }] }] };
    const reply = await new aws.BedrockRuntimeClient().send(new aws.ConverseStreamCommand(request));
    let text = "";
    for await (const event of reply.stream) text += event.contentBlockDelta?.delta.text ?? "";
    return JSON.parse(text);
  },
};

(async () => {
  for (const [client, way] of Object.entries(ways)) {
    const got = await way().then((it) => it.email, String);
    console.log(JSON.stringify({ client, got }));
  }
})();

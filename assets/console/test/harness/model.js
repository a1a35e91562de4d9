import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/**
 * An OpenAI-compatible server. Set `reply` to choose what it says, or `hold` to a promise that delays it.
 * `requests` holds what it was asked.
 */
export async function startModel() {
  const model = { key: "sk-right-key", reply: "Hello there", requests: [] };
  const usage = { prompt_tokens: 900, completion_tokens: 12, prompt_tokens_details: { cached_tokens: 600 } };

  const server = createServer(async (request, response) => {
    const send = (status, body) =>
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
    if (request.headers.authorization !== `Bearer ${model.key}`) {
      return send(401, { error: { message: "Incorrect API key provided", code: "invalid_api_key" } });
    }
    if (request.url.endsWith("/models")) return send(200, { data: [{ id: "mock-large" }, { id: "mock-small" }] });

    const body = await json(request);
    model.requests.push(body);
    await model.hold;
    const message = { role: "assistant", content: model.reply };
    if (!body.stream) return send(200, { choices: [{ message, finish_reason: "stop" }], usage });
    const chunk = { choices: [{ delta: message, finish_reason: "stop" }], usage };
    response
      .writeHead(200, { "Content-Type": "text/event-stream" })
      .end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(model, {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    stop: () => server.close().closeAllConnections(),
  });
}

import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { call, createCore, say } from "../support/core.ts";

test("a tool's own request to the model counts in the turn's usage", async () => {
  const site = createServer((_, response) =>
    response.setHeader("content-type", "text/plain").end("a row\n".repeat(50_000)),
  );
  onTestFinished(() => site.close().closeAllConnections());
  await once(site.listen(0, "127.0.0.1"), "listening");
  const core = await createCore({}, { approval: "yolo" });
  const replies = [
    call("WebFetch", { url: `http://127.0.0.1:${site.address().port}/`, prompt: "Rows?" }),
    say("Many."),
    say("Done."),
  ];
  core.play(replies.map((reply) => ({ ...reply, usage: { input_tokens: 2000, cached_tokens: 10, output_tokens: 1 } })));
  const { usage } = await (await core.open()).turn("Carry on.");
  expect(usage).toEqual({ requests: 3, input_tokens: 6000, cached_tokens: 30, output_tokens: 3 });
});

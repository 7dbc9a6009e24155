import { expect, test } from "vitest";
import { servedModel } from "../../support/model.ts";
import { say } from "../../support/provider.ts";

const imageIn = (blobs, name: string) => ({
  name,
  hash: blobs.put(Buffer.from(name)),
  mime: "image/png",
  width: 1,
  height: 1,
});
const sentImages = (body) =>
  [...JSON.stringify(body).matchAll(/data:image\/png;base64,([^"]+)/g)].map(([, data]) => atob(data));

test.each([
  ["chat", true, ["user", "assistant", "tool", "tool", "user"]],
  ["responses", false, ["user", "assistant", "tool", "tool", "user"]],
  ["responses", true, ["user", "assistant", "tool", "tool"]],
])("a tool's image reaches the model through %s with tool_images = %s", async (backend, toolImages, roles) => {
  const { ask, blobs, provider, sent } = await servedModel({ backend, toolImages, vision: true });
  const messages = [
    { role: "user", text: "Look." },
    { role: "assistant", text: "", calls: ["a", "b"].map((id) => ({ id, tool: "ViewImage", arguments: {} })) },
    ...["a", "b"].map((id) => ({
      role: "tool",
      callId: id,
      tool: "ViewImage",
      text: "Attached.",
      images: [imageIn(blobs, id)],
    })),
  ];
  await ask(say("Dots."), { system: "", messages });
  expect([provider.requests[0].turns.map(({ role }) => role), sentImages(sent())]).toEqual([roles, ["a", "b"]]);
});

test.each([
  [true, [..."cdefghij"]],
  [false, []],
])("with vision = %s the images that are not sent become notes", async (vision, expected) => {
  const { ask, blobs, provider, sent } = await servedModel({ vision });
  const messages = ["abcde", "fghij"].map((names) => ({
    role: "user",
    text: "Look.",
    images: [...names].map((name) => imageIn(blobs, name)),
  }));
  await ask(say("Dots."), { messages });
  expect(sentImages(sent())).toEqual(expected);
  expect(provider.requests[0].text).toContain("The image b is not shown");
});

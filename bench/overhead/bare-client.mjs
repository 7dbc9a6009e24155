// The floor: posts the history, reads the file that the reply names, and repeats. No storage, no checks, no streaming.
import { readFileSync } from "node:fs";
import { request } from "node:http";

const messages = [{ role: "user", content: "Carry on." }];
for (;;) {
  const response = await new Promise((answered) =>
    request(`${process.argv[2]}/chat/completions`, { method: "POST" }, answered).end(
      JSON.stringify({ model: "scripted", messages }),
    ),
  );
  const { message } = JSON.parse(Buffer.concat(await response.toArray())).choices[0];
  if (!message.tool_calls) break;
  const [{ id, function: call }] = message.tool_calls;
  messages.push(message, {
    role: "tool",
    tool_call_id: id,
    content: readFileSync(JSON.parse(call.arguments).file_path, "utf8"),
  });
}

import { appendFile } from "node:fs/promises";

const SENDER = "desk@library.example";

function envelope(to, text) {
  return [`From: ${SENDER}`, `To: ${to}`, "Subject: Your library account", "", text, ""].join("\r\n");
}

/** Mail goes to a spool file, which the town's relay collects every hour. */
export function createMailer(spool, optedOut = new Set()) {
  const sent = new Set();
  return {
    async send(to, text) {
      const key = `${to}\n${text}`;
      if (!to || optedOut.has(to) || sent.has(key)) return false;
      sent.add(key);
      await appendFile(spool, envelope(to, text));
      return true;
    },
  };
}

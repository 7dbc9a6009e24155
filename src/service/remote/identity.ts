/** The service's TLS key and its self-signed certificate, which paired devices pin. */
import { createPrivateKey, randomUUID, X509Certificate } from "node:crypto";
import { appendFileSync, chmodSync, existsSync, linkSync, readFileSync, rmSync } from "node:fs";
import { messageOf, TurnstileError } from "../../protocol/errors.ts";
import type { Launch } from "../../protocol/values.ts";
import { runProgram } from "../programs.ts";

export interface Identity {
  /** Both the key and the certificate. */
  pem: string;
  fingerprint: string;
}

/** RSA, because macOS's LibreSSL writes elliptic keys in a form that Node's TLS refuses. */
const REQUEST = "req -x509 -newkey rsa:2048 -sha256 -nodes -days 7300 -subj /CN=turnstile".split(" ");

/** It is made on first use. */
export async function identityAt(path: string, env: Launch["env"]): Promise<Identity> {
  if (!existsSync(path)) await create(path, env);
  try {
    const pem = readFileSync(path, "utf8");
    createPrivateKey(pem);
    return { pem, fingerprint: new X509Certificate(pem).fingerprint256 };
  } catch (error) {
    throw new TurnstileError(
      "storage",
      `${path} is damaged (${messageOf(error)}). Delete it, and pair each device again.`,
    );
  }
}

async function create(path: string, env: Launch["env"]): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  try {
    const remedy = "Remote use needs openssl, once, to make a certificate.";
    appendFileSync(draft, await runProgram(["openssl", ...REQUEST, "-keyout", draft], env, remedy));
    chmodSync(draft, 0o600);
    // Unlike a rename, a link cannot replace one that another process has just made and handed out.
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

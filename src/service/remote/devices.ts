/** The paired devices: a file each, which holds the hash of its token. */
import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { writeSettingsFile } from "../../config/settings-file.ts";
import { TurnstileError } from "../../protocol/errors.ts";

const Stored = z.object({ workspace: z.string(), paired: z.string(), hash: z.hash("sha256") });
export type Device = z.infer<typeof Stored> & { name: string };

const NAME = /^\w[\w.-]{0,63}$/;

/** A token is 256 random bits, so a slow hash would add nothing. */
const hashOf = (token: string): Buffer => createHash("sha256").update(token).digest();

export class Devices {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  list(): Device[] {
    const files = existsSync(this.#folder) ? readdirSync(this.#folder).filter((file) => file.endsWith(".json")) : [];
    return files.sort().flatMap((file) => this.#read(basename(file, ".json")) ?? []);
  }

  /** Returns its token, which is kept nowhere. */
  add(name: string, workspace: string): string {
    if (this.#read(name)) {
      throw new TurnstileError(
        "usage",
        `"${name}" is paired already. Pick another name, or \`turnstile pair --revoke ${name}\`.`,
      );
    }
    const token = randomBytes(32).toString("base64url");
    const stored = { workspace, paired: new Date().toISOString(), hash: hashOf(token).toString("hex") };
    writeSettingsFile(this.#pathOf(name), `${JSON.stringify(stored, null, 2)}\n`);
    return token;
  }

  revoke(name: string): void {
    if (!existsSync(this.#pathOf(name))) {
      throw new TurnstileError("usage", `No device is called "${name}". \`turnstile pair --list\` shows them.`);
    }
    rmSync(this.#pathOf(name));
  }

  holderOf(token: string): Device | undefined {
    const hash = hashOf(token);
    return this.list().find((device) => timingSafeEqual(Buffer.from(device.hash, "hex"), hash));
  }

  isStillPaired({ name, hash }: Device): boolean {
    return this.#read(name)?.hash === hash;
  }

  /** A file that is missing or damaged lets nobody in. */
  #read(name: string): Device | undefined {
    try {
      return { name, ...Stored.parse(JSON.parse(readFileSync(this.#pathOf(name), "utf8"))) };
    } catch {
      return undefined;
    }
  }

  #pathOf(name: string): string {
    if (NAME.test(name)) return join(this.#folder, `${name}.json`);
    throw new TurnstileError("usage", `"${name}" cannot name a device. Use up to 64 letters, digits, dots and dashes.`);
  }
}

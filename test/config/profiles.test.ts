import { describe, expect, test } from "vitest";
import { place, USER } from "./launch.ts";

const TWO = `
[profiles.server]
base_url = "http://one.test/v1/"
model = "big"
api_key = "key-in-the-file-1"
headers = { Authorization = "Bearer key-in-a-header-2", X-Title = "a harmless title" }
context_tokens = 32000

[profiles.local]
model = "models/small.gguf"
threads = 3
`;

describe("the profile", () => {
  test("is the first by default, and its back end and paths follow from what is written", () => {
    const { load, path } = place({ [USER]: TWO });
    expect(load().profile).toMatchObject({ name: "server", backend: "chat", baseUrl: "http://one.test/v1" });
    expect(load({ profile: "local" }).profile).toMatchObject({
      backend: "gguf",
      model: path("state/models/small.gguf"),
    });
    expect(() => load({ profile: "other" })).toThrow("Choose from server, local");
  });

  test("whose key variable is unset warns only when it is the one in use", () => {
    const { load } = place({
      [USER]: `${TWO}[profiles.paid]\nbase_url = "https://two.test"\nmodel = "m"\napi_key_env = "PAID"`,
    });
    expect(load().warnings).toEqual([]);
    expect(load({ profile: "paid" }).warnings).toEqual([expect.stringContaining("PAID")]);
  });

  test("that a session remembers ranks below the flags, and may be gone", () => {
    const { load } = place({ [USER]: TWO });
    expect(load({}, { profile: "server", model: "served.gguf" }).profile).toMatchObject({
      backend: "chat",
      model: "served.gguf",
    });
    expect(load({}, { profile: "gguf", model: "/m/x.gguf" })).toMatchObject({
      profile: { backend: "gguf", model: "/m/x.gguf" },
      warnings: [],
    });
    expect(load({ profile: "server" }, { profile: "local", model: "/m/x.gguf" }).profile?.model).toBe("big");
    expect(load({}, { profile: "old", model: "theirs" })).toMatchObject({
      profile: { model: "big" },
      warnings: [expect.stringContaining('"old"')],
    });
  });
});

describe("--model", () => {
  test("needs no config for a file or an hf: name", () => {
    const { load, path } = place();
    const models = ["a.gguf", "~/b.gguf", "hf:o/r:Q4_K_M"].map((model) => load({ model }).profile?.model);
    expect(models).toEqual([path("ws/a.gguf"), path("home/b.gguf"), "hf:o/r:Q4_K_M"]);
  });

  test("is tuned by the variables, unless they describe a server", () => {
    const env = { TURNSTILE_CONTEXT_TOKENS: "4096" };
    const windowWith = (more: object) =>
      place({}, { ...env, ...more }).load({ model: "a.gguf" }).profile?.contextTokens;
    expect([windowWith({}), windowWith({ TURNSTILE_BASE_URL: "http://one.test", TURNSTILE_MODEL: "m" })]).toEqual([
      4096,
      undefined,
    ]);
  });

  test("names a model on the profile's server, unless it is a file", () => {
    const { load } = place({ [USER]: TWO });
    expect(load({ model: "org/other" }).profile).toMatchObject({ name: "server", model: "org/other" });
    expect(load({ model: "./x.gguf" }).profile).toMatchObject({ backend: "gguf", contextTokens: undefined });
    expect(load({ model: "x.gguf", profile: "server" }).profile).toMatchObject({ backend: "chat", model: "x.gguf" });
    expect(load({ model: "/m/x.gguf", profile: "local" }).profile).toMatchObject({ model: "/m/x.gguf", threads: 3 });
  });
});

describe("the environment", () => {
  test("makes a profile with no file, and names the variable that is missing", () => {
    const env = { TURNSTILE_BASE_URL: "http://two.test/v1", TURNSTILE_STREAM: "Off" };
    expect(place({}, env).load({ model: "m" }).profile).toMatchObject({ backend: "chat", model: "m", stream: false });
    expect(place({}, env).load).toThrow("TURNSTILE_MODEL is missing");
    expect(place({}, { TURNSTILE_MODEL: "m" }).load).toThrow("TURNSTILE_BASE_URL");
    expect(place({}, { TURNSTILE_BACKEND: "mock" }).load().profile?.backend).toBe("mock");
  });

  test("changes the profile in use when it names no endpoint", () => {
    const { load } = place({ [USER]: TWO }, { TURNSTILE_MODEL: "other", TURNSTILE_CONTEXT_TOKENS: "9000" });
    expect(load().profile).toMatchObject({ name: "server", model: "other", contextTokens: 9000 });
  });

  test("never sends a file's key to another host, and loses to --profile", () => {
    const { load } = place({ [USER]: TWO }, { TURNSTILE_BASE_URL: "http://two.test/v1" });
    expect(load().profile).toMatchObject({ baseUrl: "http://two.test/v1", model: "big", apiKey: undefined });
    expect(load().profile).toHaveProperty("headers", {});
    expect(load({ profile: "server" }).profile).toMatchObject({
      baseUrl: "http://one.test/v1",
      apiKey: "key-in-the-file-1",
    });
  });
});

test("every key is known as a secret, and no child's environment holds one", () => {
  const env = {
    MINE: "key-in-a-variable-3",
    COPY: "x=key-in-the-file-1",
    OPENAI_API_KEY: "key-well-known-4",
    EXA_API_KEY: "exa",
    EDITOR: "vi",
  };
  const { secrets, childEnv } = place({ [USER]: `${TWO}api_key_env = "MINE"` }, env).load();
  expect(secrets.toSorted()).toEqual([
    "exa",
    "key-in-a-header-2",
    "key-in-a-variable-3",
    "key-in-the-file-1",
    "key-well-known-4",
  ]);
  expect(Object.keys(childEnv).filter((name) => name in env)).toEqual(["EDITOR"]);
});

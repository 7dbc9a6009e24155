/** Keeps provider keys out of whatever is stored or shown. */

/** Local servers take placeholders such as "ollama" or "EMPTY" for a key, and those are ordinary words. */
const SHORTEST_SECRET = 12;

export function redact(text: string, secrets: readonly string[]): string {
  return secrets.reduce(
    (rest, secret) => (secret.length < SHORTEST_SECRET ? rest : rest.replaceAll(secret, "[redacted]")),
    text,
  );
}

/** The same value when it holds no secret, and otherwise a copy without. */
export function redactDeep<Value extends object>(value: Value, secrets: readonly string[]): Value {
  if (secrets.length === 0) return value;
  const json = JSON.stringify(value);
  const clean = redact(json, secrets);
  return clean === json ? value : (JSON.parse(clean) as Value);
}

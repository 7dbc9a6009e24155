/** Checks what a client sends against the schemas. */
import type * as z from "zod";
import { BadMessage, methods, Request, type WireMethod } from "./wire.ts";

export function requestOf(line: string): Request {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    // The parser's own message quotes the line, which may hold a key.
    throw new BadMessage("parse", "That line is not JSON. Send one JSON-RPC 2.0 request a line.");
  }
  const request = Request.safeParse(value);
  if (!request.success) throw new BadMessage("request", `That is no JSON-RPC 2.0 request: ${faultOf(request.error)}.`);
  return request.data;
}

export function paramsOf({ method, params = {} }: Request): unknown {
  if (!Object.hasOwn(methods, method)) throw new BadMessage("method", `There is no method "${method.slice(0, 80)}".`);
  const checked = methods[method as WireMethod].params.safeParse(params);
  if (!checked.success) throw new BadMessage("params", `Bad params for ${method}: ${faultOf(checked.error)}.`);
  return checked.data;
}

function faultOf({ issues: [first] }: z.ZodError): string {
  return [first?.path.join("."), first?.message].filter(Boolean).join(": ");
}

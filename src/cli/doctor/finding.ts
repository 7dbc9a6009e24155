/** One line of `turnstile doctor`'s report. */

export interface Finding {
  check: string;
  /** With a `warn` Turnstile works, but less well than it could. */
  status: "ok" | "warn" | "fail";
  /** What was found and, unless it is ok, how to mend it. */
  text: string;
}

export const ok = (check: string, text: string): Finding => ({ check, status: "ok", text });
export const warn = (check: string, text: string): Finding => ({ check, status: "warn", text });
export const fail = (check: string, text: string): Finding => ({ check, status: "fail", text });

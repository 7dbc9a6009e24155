/** A place in a text. It only moves forward, so whatever is parsed with it takes linear time. */
export class Cursor {
  readonly text: string;
  at = 0;

  constructor(text: string) {
    this.text = text;
  }

  /** Whether only white space is left. It passes that white space. */
  ended(): boolean {
    this.skipSpace();
    return this.at >= this.text.length;
  }

  /** Whether the string comes next. It passes the white space before it. */
  sees(expected: string): boolean {
    this.skipSpace();
    return this.text.startsWith(expected, this.at);
  }

  /** Passes white space, then the string if it comes next. */
  skip(expected: string): boolean {
    const isNext = this.sees(expected);
    if (isNext) this.at += expected.length;
    return isNext;
  }

  /** Passes white space, then a match of the sticky pattern. Returns its first group, or else all of it. */
  take(pattern: RegExp): string | undefined {
    this.skipSpace();
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    if (match) this.at = pattern.lastIndex;
    return match?.[1] ?? match?.[0];
  }

  /** The text up to the closer, which is passed too. Without a closer the cursor goes to the end. */
  until(closer: string): string | undefined {
    const start = this.at;
    const end = this.text.indexOf(closer, start);
    this.at = end < 0 ? this.text.length : end + closer.length;
    return end < 0 ? undefined : this.text.slice(start, end);
  }

  skipSpace(): void {
    while (this.text.charCodeAt(this.at) <= 32) this.at += 1;
  }
}

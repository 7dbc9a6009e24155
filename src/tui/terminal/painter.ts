/**
 * Turns frames into the bytes that draw them, sending only the rows that changed. It writes whole rows, and not through
 * terminal-kit's ScreenBuffer, whose cells get the width of joined emoji wrong.
 */
import type { Terminal } from "terminal-kit";
import type { Frame } from "../view/frame.ts";
import { clip, type Line, type Style } from "../view/text.ts";

export interface Painter {
  /** Empty when the screen already shows this frame. */
  paint(frame: Frame): string;
  /** Something else has drawn on the screen, so the next frame is sent whole. */
  forget(): void;
}

const ATTRIBUTES = ["bold", "dim", "italic", "underline", "inverse", "strike"] as const;

// A terminal that knows these shows the frame all at once, and any other ignores them.
const BEGIN_FRAME = "\x1b[?2026h";
const END_FRAME = "\x1b[?2026l";

export function createPainter(terminal: Terminal, colored: boolean): Painter {
  // With `str`, terminal-kit returns a sequence in place of writing it, though its types say otherwise.
  const { str } = terminal;
  const reset = String(str.styleReset());
  const erase = String(str.eraseLine());
  let shown: string[] = [];
  let shownCursor = "";

  function opening(style: Style): string {
    const attributes = ATTRIBUTES.filter((name) => style[name]).map((name) => str[name]());
    return attributes.join("") + (colored && style.color ? str[style.color]() : "");
  }

  function encode(line: Line): string {
    return line
      .map(({ text, style }) => {
        const start = opening(style);
        return start ? start + text + reset : text;
      })
      .join("");
  }

  return {
    paint({ lines, columns, cursor }: Frame): string {
      const rows = lines.map((line) => encode(clip(line, columns)));
      const changes = rows.map((row, at) => (row === shown[at] ? "" : str.moveTo(1, at + 1) + erase + row)).join("");
      const place = String(str.moveTo(cursor.column + 1, cursor.row + 1));
      if (!changes && place === shownCursor) return "";
      shown = rows;
      shownCursor = place;
      return BEGIN_FRAME + str.hideCursor() + changes + place + str.hideCursor(false) + END_FRAME;
    },

    forget(): void {
      shown = [];
    },
  };
}

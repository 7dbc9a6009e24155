/** Draws what an empty session says: where you are, what to try, and what can be taken up again. */
import type { BlockOf, Earlier } from "../state/blocks.ts";
import { definitions } from "./table.ts";
import { ACCENT, ACTIVE, ASKING, clip, hang, type Line, MUTED, STRONG, type Style, spaces, span } from "./text.ts";

const SUGGESTIONS = [
  ["What does this project do?", "ask, and get cited lines"],
  ["Add a test for @path", "review each change first"],
  ["!git status", "run a command yourself"],
  ["/help", "every command and key"],
] as const;

export function welcome({ workspace, last, waiting }: BlockOf<"welcome">, width: number): Line[] {
  const inner = width - 2;
  const place = workspace.length > inner ? `…${workspace.slice(1 - inner)}` : workspace;
  const rows = SUGGESTIONS.map(([example, meaning]): [Line, Line] => [[span(example, ACCENT)], [span(meaning, MUTED)]]);
  const offers = [...offer("Approval waiting", ASKING, waiting, inner), ...offer("Last session", STRONG, last, inner)];
  const body = [[span(place, MUTED)], [], ...definitions(rows, inner), ...offers];
  return [[span("⊢ ", ACTIVE), span("Turnstile", STRONG)], ...hang(body, [spaces(2)])];
}

function offer(label: string, style: Style, session: Earlier | undefined, width: number): Line[] {
  if (!session) return [];
  const heading = [span(label, style), span(` · ${session.age} · `, MUTED), span("/resume", ACCENT)];
  return [[], clip(heading, width), clip([span(session.title)], width)];
}

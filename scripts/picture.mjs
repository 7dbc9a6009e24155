// Draws a headless terminal's screen as a PNG.
import sharp from "sharp";

const CELL = { width: 9, height: 18 };
const PADDING = 16;

/** @typedef {[foreground: string, background: string, ...ansiColors: string[]]} Theme */

/** @type {Record<string, Theme>} */
export const THEMES = {
  dark: ["#d8dee9", "#15181e", "#3b4252", "#f07178", "#a3d17c", "#e5c07b", "#7aa2f7", "#c792ea", "#6cc7d6", "#d8dee9"],
  light: ["#24292f", "#ffffff", "#24292f", "#cf222e", "#116329", "#9a6700", "#0969da", "#8250df", "#1b7c83", "#6e7781"],
};

/** @type {(emulator: import("@xterm/headless").Terminal, theme: Theme) => ReturnType<typeof sharp>} */
export function pictureOf(emulator, theme) {
  const { active } = emulator.buffer;
  const shapes = [];
  for (let row = 0; row < emulator.rows; row += 1) {
    const line = active.getLine(active.baseY + row);
    for (let column = 0; column < emulator.cols; column += 1) {
      const cell = line?.getCell(column);
      if (cell) shapes.push(drawCell(cell, PADDING + column * CELL.width, PADDING + row * CELL.height, theme));
    }
  }
  const size = `width="${emulator.cols * CELL.width + 2 * PADDING}" height="${emulator.rows * CELL.height + 2 * PADDING}"`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="DejaVu Sans Mono, Menlo, monospace" font-size="15">
    <rect ${size} rx="10" fill="${theme[1]}"/>${shapes.join("")}</svg>`;
  return sharp(Buffer.from(svg), { density: 144 }).png({ palette: true });
}

/** @type {(cell: import("@xterm/headless").IBufferCell, x: number, y: number, theme: Theme) => string} */
function drawCell(cell, x, y, [foreground, background, ...palette]) {
  const color = cell.isFgPalette() ? palette[cell.getFgColor() % 8] : foreground;
  const text = cell.getChars().trim().replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const style = [
    `fill="${cell.isInverse() ? background : color}"`,
    cell.isBold() && 'font-weight="bold"',
    cell.isItalic() && 'font-style="italic"',
    cell.isUnderline() && 'text-decoration="underline"',
    cell.isDim() && 'fill-opacity="0.6"',
  ];
  const box = `<rect x="${x}" y="${y}" width="${CELL.width}" height="${CELL.height}" fill="${color}"/>`;
  const glyph = `<text x="${x}" y="${y + 14}" ${style.filter(Boolean).join(" ")}>${text}</text>`;
  return (cell.isInverse() ? box : "") + (text && glyph);
}

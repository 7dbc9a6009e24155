/** The readable part of an HTML page, as Markdown. */
import { runInNewContext } from "node:vm";
import { isProbablyReaderable, Readability } from "@mozilla/readability";
import { parseHTML } from "linkedom";
import Turndown from "turndown";

/** What is used of the DOM. TypeScript's own types for it would bring the browser's globals into the whole program. */
interface Element {
  innerHTML: string;
  textContent: string;
  childElementCount: number;
  parentElement: Element | null;
  previousElementSibling: Element | null;
  querySelector(selector: string): Element | null;
  querySelectorAll(selector: string): Element[];
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  remove(): void;
}

/** Parsing blocks the process, and some pages take time that grows with the square of their size. */
const CONVERSION_MS = 4000;
const MOST_TAGS = 100_000;
/** Readability is made for articles. When it keeps less of a page than this, it has thrown away content. */
const LEAST_KEPT = 0.6;
const NEVER_CONTENT = "title, script, style, noscript, template, svg, canvas, iframe, select, button, nav, [hidden]";

export function markdownOf(html: string, url: string): string {
  if (html.split("<", MOST_TAGS).length === MOST_TAGS) return bareText(html);
  try {
    return runInNewContext("convert()", { convert: () => converted(html, url) }, { timeout: CONVERSION_MS });
  } catch {
    return bareText(html);
  }
}

function converted(html: string, url: string): string {
  // linkedom does not supply the tags that a page may leave out, so the whole page goes inside a body.
  const inner = html.replace(/<\/?(?:!doctype|html|head|body)(?:\s[^<>]*)?>/gi, "");
  const page = pageOf(inner);
  const title = page.querySelector("title")?.textContent.trim();
  const base = absolute(page.querySelector("base")?.getAttribute("href") ?? "", url) ?? url;
  for (const element of page.querySelectorAll(NEVER_CONTENT)) element.remove();
  for (const link of page.querySelectorAll("a[href]")) {
    const href = link.getAttribute("href") ?? "";
    link.setAttribute("href", (!href.startsWith("#") && absolute(href, base)) || "");
  }
  const markdown = converter().turndown(mainPart(page.querySelector("main, [role=main]") ?? page.body));
  return title && !markdown.startsWith("# ") ? `# ${title}\n\n${markdown}`.trim() : markdown;
}

function pageOf(body: string): Element & { body: Element } {
  return parseHTML(`<html><head></head><body>${body}</body></html>`).document;
}

function mainPart({ innerHTML, textContent }: Element): string {
  const copy = pageOf(innerHTML);
  const article = isProbablyReaderable(copy) ? new Readability(copy, { keepClasses: true }).parse() : null;
  const weight = (text: string): number => text.replace(/\s/g, "").length;
  return article?.content && weight(article.textContent ?? "") >= weight(textContent) * LEAST_KEPT
    ? article.content
    : innerHTML;
}

function absolute(href: string, base: string): string | undefined {
  const url = URL.canParse(href, base) ? new URL(href, base).href : "";
  return /^(https?|mailto):/.test(url) ? url : undefined;
}

function converter(): Turndown {
  const turndown = new Turndown({ headingStyle: "atx", bulletListMarker: "-" });
  // A model reads this and nothing renders it, so `snake_case` is better left as it is.
  turndown.escape = (text) => text;
  const rule = (filter: Turndown.Filter, replacement: (content: string, node: Element) => string): void => {
    turndown.addRule(String(filter), { filter, replacement });
  };
  rule("img", (_, image) => image.getAttribute("alt") ?? "");
  rule("a", (content, link) => {
    const href = link.getAttribute("href");
    return href && content.trim() ? `[${content.trim().replace(/\s+/g, " ")}](${href})` : content;
  });
  rule("pre", (_, { textContent }) => {
    const fence = textContent.includes("```") ? "````" : "```";
    return `\n\n${fence}\n${textContent.replace(/\n$/, "")}\n${fence}\n\n`;
  });
  rule(["thead", "tbody", "tfoot"], (content) => content);
  rule(
    ["th", "td"],
    (content) =>
      ` ${content
        .trim()
        .replace(/\s*\n\s*/g, " ")
        .replaceAll("|", "\\|")} |`,
  );
  rule("tr", (content, row) => {
    const isFirst = !row.previousElementSibling && !row.parentElement?.previousElementSibling;
    return `|${content}\n${isFirst ? `|${" --- |".repeat(row.childElementCount)}\n` : ""}`;
  });
  return turndown;
}

/** For a page that is too large or too tangled to parse. */
function bareText(html: string): string {
  const text = html
    .replace(/<(script|style)\b.*?(?:<\/\1>|$)/gis, "")
    .replace(/<(?:p|div|br|li|tr|h\d)\b[^<>]*>/gi, "\n")
    .replace(/<[^<>]*>/g, "")
    .replace(/\s+/g, (space) => (space.includes("\n") ? "\n" : " "))
    .trim();
  return `[This page could not be parsed, so these are its bare words.]\n${text}`;
}

import { VERSION } from "../../generated/versions.ts";
import { type Content, html, type Markup, textOf } from "./markup.ts";
import { STYLE } from "./style.ts";

/** How many panels of a set are shown before the rest are folded away. */
const OPEN_PANELS = 6;

export interface Section {
  title: string;
  /** What the run has no data for is left out, as is a section that is then empty. */
  figures: Content[];
}

export interface Page {
  /** Such as `Factor report`. */
  kind: string;
  title: string;
  subtitle: string;
  findings: string[];
  tiles?: [figure: string, meaning: string][];
  warnings?: string[];
  sections: Section[];
  runId?: string;
}

/** The last part of a path or an address. */
export const fileName = (location: string): string => location.split(/[/\\]/).findLast(Boolean) ?? location;

export const note = (sentence: string): Markup => html`<p class="note">${sentence}</p>`;

export const folded = (label: string, content: Content): Markup =>
  html`<details><summary>${label}</summary>${content}</details>`;

/** Nothing, if there is no content. `caption` says how to read it. */
export function figure(title: string, caption: string, content: Content, width: "half" | "wide" = "half"): Content {
  const heading = html`<figcaption><h3>${title}</h3><p>${caption}</p></figcaption>`;
  return textOf(content) && html`<figure class="${width}">${heading}<div>${content}</div></figure>`;
}

/** Small charts or tables side by side, under a shared `key`. Nothing, if none has content. */
export function panels(titled: [title: string, content: Content][], key?: Content): Content {
  const all = titled.flatMap(([title, content]) => (content ? html`<div><h4>${title}</h4>${content}</div>` : []));
  const [open, rest] = [all.slice(0, OPEN_PANELS), all.slice(OPEN_PANELS)];
  const grid = (some: Markup[]): Markup => html`<div class="panels">${some}</div>`;
  return all.length > 0 && [key, grid(open), rest.length > 0 && folded(`${rest.length} more`, grid(rest))];
}

/** The generator tag and the title, by which factorfold knows a page as its own, must stay within the first 2 kB. */
export function renderPage(page: Page): string {
  const sections = page.sections.filter(({ figures }) => figures.some(Boolean));
  const anchor = (title: string): string => title.toLowerCase().match(/\w+/g)?.join("-") ?? "";
  return textOf(html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="factorfold ${VERSION}">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>${page.title} · ${page.kind}</title>
${STYLE}
<header><p class="brand">factorfold · ${page.kind}</p><h1>${page.title}</h1><p>${page.subtitle}</p></header>
<main>
<div class="opening">
<div class="findings">${page.findings.map((finding) => html`<p>${finding}</p>`)}</div>
<div class="tiles">${page.tiles?.map(([value, meaning]) => html`<p><b>${value}</b>${meaning}</p>`)}</div>
</div>
${page.warnings?.map((warning) => html`<p class="warning">${warning}</p>`)}
<nav>${sections.length > 2 && sections.map(({ title }) => html`<a href="#${anchor(title)}">${title}</a>`)}</nav>
${sections.map(
  ({ title, figures }) =>
    html`<section id="${anchor(title)}"><h2>${title}</h2><div class="figures">${figures}</div></section>\n`,
)}</main>
<footer>factorfold ${VERSION}${page.runId && `, run ${page.runId}`}</footer>
</html>
`);
}

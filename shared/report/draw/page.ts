import { VERSION } from "../../generated/versions.ts";
import type { Verdict } from "../verdicts.ts";
import { type Content, html, type Markup, textOf } from "./markup.ts";
import { SCRIPT, scriptDigest } from "./readout.ts";
import { STYLE } from "./style.ts";

/** How many panels of a set are shown before the rest are folded away. */
const OPEN_PANELS = 6;
/** Each chart carries all its values, so a page of a hundred components must stop somewhere. */
export const MOST_CHARTS = 24;

/** Sentences. What a run has nothing to say about is left out. */
type Sentences = (string | false | null | undefined | 0)[];

/** What the run has no data for is left out, as is a section that is then empty. */
export interface Section {
  title: string;
  /** The verdict that this is the evidence for. */
  topic?: Verdict["topic"];
  findings?: Sentences;
  /** Always shown: one chart, as a rule. */
  lead?: Content;
  /** Folded away, under a label that says what they are. */
  details?: { label: string; figures: Content[] };
}

export interface Page {
  /** Such as `Factor report`. */
  kind: string;
  title: string;
  subtitle: string;
  verdicts?: Verdict[];
  findings?: Sentences;
  warnings?: string[];
  sections: Section[];
  runId?: string;
}

const QUESTIONS: Record<Verdict["topic"], string> = {
  real: "Real?",
  stable: "Stable?",
  predictive: "Predictive?",
  new: "Your signals new?",
  paying: "Paying after costs?",
  calibrated: "Risk model calibrated?",
};

/** The last part of a path or an address. */
export const fileName = (location: string): string => location.split(/[/\\]/).findLast(Boolean) ?? location;

export const note = (sentence: string): Markup => html`<p class="note">${sentence}</p>`;

export const folded = (label: string, content: Content): Markup =>
  html`<details><summary>${label}</summary>${content}</details>`;

function figureOf(width: "half" | "wide") {
  return (title: string, caption: string, content: Content, table?: string): Content => {
    const source = table && html` Table: <code>${table}</code>.`;
    const heading = html`<figcaption><h3>${title}</h3><p>${caption}${source}</p></figcaption>`;
    return textOf(content) && html`<figure class="${width}">${heading}<div>${content}</div></figure>`;
  };
}

/** Nothing, if there is no content. `caption` says how to read it, and `table` where its numbers are stored. */
export const [figure, wideFigure] = [figureOf("half"), figureOf("wide")];

/** Short items in columns, all of them. */
export const list = (items: string[]): Markup =>
  html`<p class="list">${items.map((item) => item.replaceAll("\n", " ")).join("\n")}</p>`;

/** Small charts or tables side by side, under a shared `key`. Nothing, if none has content. */
export function panels(titled: [title: string, content: Content][], key?: Content): Content {
  const all = titled.flatMap(([title, content]) => (content ? html`<div><h4>${title}</h4>${content}</div>` : []));
  const [open, rest] = [all.slice(0, OPEN_PANELS), all.slice(OPEN_PANELS)];
  const grid = (some: Markup[]): Markup => html`<div class="panels">${some}</div>`;
  return all.length > 0 && [key, grid(open), rest.length > 0 && folded(`${rest.length} more`, grid(rest))];
}

function paragraphs(sentences: Sentences = []): Content {
  return (
    sentences.some(Boolean) &&
    html`<div class="findings">${sentences.map((text) => (text && html`<p>${text}</p>`) || false)}</div>`
  );
}

function renderSection({ title, topic, findings, lead, details }: Section): Content {
  const figures = (content: Content): Markup => html`<div class="figures">${content}</div>`;
  const more =
    textOf(details?.figures) &&
    html`<details class="more"><summary>${details?.label}</summary>${figures(details?.figures)}</details>`;
  const body = [paragraphs(findings), textOf(lead) && figures(lead), more];
  const id = topic ?? title.toLowerCase().match(/\w+/g)?.join("-");
  return body.some(Boolean) && html`<section id="${id}"><h2>${title}</h2>${body}</section>\n`;
}

const renderVerdict = ({ topic, answer, because }: Verdict): Markup =>
  html`<a href="#${topic}" data-answer="${answer}"><span>${QUESTIONS[topic]}</span><b>${answer}</b><small>${because}</small></a>`;

/** The generator tag and the title, by which factorfold knows a page as its own, must stay within the first 2 kB. */
export function renderPage(page: Page): string {
  return textOf(html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="factorfold ${VERSION}">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src '${scriptDigest()}'">
<link rel="icon" href="data:,">
<title>${page.title} · ${page.kind}</title>
${STYLE}
<header><p class="brand">factorfold · ${page.kind}</p><h1>${page.title}</h1><p>${page.subtitle}</p></header>
<main>
${page.verdicts && html`<nav class="verdicts">${page.verdicts.map(renderVerdict)}</nav>`}${paragraphs(page.findings)}
${page.warnings?.map((warning) => html`<p class="warning">${warning}</p>`)}
${page.sections.map(renderSection)}</main>
<footer>factorfold ${VERSION}${page.runId && `, run ${page.runId}`}. <span class="hint">To read a chart, point at it, tap it, or tab to it and use the arrow keys.</span></footer>
${SCRIPT}
</html>
`);
}

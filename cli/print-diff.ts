import { flagOf } from "../shared/job/schema.ts";
import { formatTime } from "../shared/panel/panel.ts";
import type { Changes } from "../shared/results/past-changes.ts";
import type { RunDiff } from "../shared/results/run-diff.ts";
import { verdictsOfRun } from "../shared/results/run-list.ts";
import { counted, grouped } from "../shared/text.ts";
import { grid, lead, paragraph, printJson } from "./print.ts";
import { inBrief } from "./runs.ts";

const figure = (value: number): string => (Number.isNaN(value) ? "none" : `${Number(value.toPrecision(5))}`);
const shown = (value: unknown): string => (value === undefined ? "none" : JSON.stringify(value).replaceAll('"', ""));
const fromTo = ([before, after]: string[]): string => (before === after ? before : `${before} -> ${after}`);

/** Undefined if nothing differs. */
function withDates({ rows, keys, first, last, largest }: Changes, intraday: boolean) {
  if (largest.length === 0) return undefined;
  const dateOf = (time: number): string => formatTime(time, intraday);
  const cells = largest.map(({ time, ...cell }) => ({ date: dateOf(time), ...cell }));
  return { ...rows, series: keys.size, first: dateOf(first), last: dateOf(last), largest: cells };
}

type Dated = NonNullable<ReturnType<typeof withDates>>;

const countsOf = (changes: Dated): string =>
  (["changed", "added", "removed"] as const)
    .flatMap((kind) => (changes[kind] ? `${grouped(changes[kind])} ${kind}` : []))
    .join(", ");

const spanOf = ({ first, last }: Dated): string => (first === last ? `on ${first}` : `from ${first} to ${last}`);

function describeReturns(restated: Dated | undefined, isKnown: boolean): string[] {
  if (!restated) {
    const sentence = isKnown
      ? "No past return changed."
      : "Not compared: the cache has the returns of a job's last two runs only.";
    return [paragraph(sentence, lead("Returns"))];
  }
  const cells = restated.largest.map(({ date, key, before, after }) => [
    lead("").slice(2),
    date,
    key,
    `${figure(before)} -> ${figure(after)}`,
  ]);
  const sentence = `RESTATED: ${countsOf(restated)}, in ${counted(restated.series, "asset")}, ${spanOf(restated)}. The largest:`;
  return [paragraph(sentence, lead("Returns")), grid(cells, 4)];
}

function describeTables(changed: [string, Dated][], compared: number): string[] {
  const rows = changed.map(([name, changes]) => {
    const [{ date, key, column, before, after }] = changes.largest;
    const where = [date, key, column].filter(Boolean).join(", ");
    return [name, countsOf(changes), changes.first, `${figure(before)} -> ${figure(after)} (${where})`];
  });
  const sentence = `Past rows changed in ${changed.length || "none"} of the ${counted(compared, "table")} compared.`;
  return [
    paragraph(sentence, lead("Tables")),
    ...(rows.length > 0 ? ["", grid([["Table", "Rows", "Since", "Largest change"], ...rows], 4)] : []),
  ];
}

export function printDiff({ runs, inputs, options, returns, tables }: RunDiff, json = false): void {
  const { intraday } = runs[1].summary.panel;
  const restated = returns && withDates(returns, intraday);
  const changed = Object.entries(tables).flatMap(([name, changes]): [string, Dated][] => {
    const dated = withDates(changes, intraday);
    return dated ? [[name, dated]] : [];
  });
  if (json) {
    const past = {
      returnsCompared: Boolean(returns),
      returns: restated ?? null,
      tablesCompared: Object.keys(tables),
      tables: Object.fromEntries(changed),
    };
    printJson({ runs: runs.map(({ runId }) => runId), inputs, options, ...past });
    return;
  }
  const panels = runs.map(({ summary }) => summary.panel);
  const files = Object.entries(inputs).map(
    ([option, [before, after]]) => `${option} ${before ? (after ? "changed" : "was dropped") : "was added"}`,
  );
  const flags = Object.entries(options).map(
    ([option, pair]) => `${option === "panel" ? option : flagOf(option)} ${fromTo(pair.map(shown))}`,
  );
  const lines = {
    Runs: fromTo(runs.map(({ runId }) => runId)),
    Version: runs[0].version !== runs[1].version && fromTo(runs.map(({ version }) => version)),
    Inputs: files.join("; ") || "the same, byte for byte",
    Options: flags.join("; ") || "the same",
    Panel: `${fromTo(panels.map(({ rows }) => grouped(rows)))} rows by ${fromTo(panels.map(({ assets }) => grouped(assets)))} assets, to ${fromTo(panels.map(({ last }) => last))}`,
    Verdict: fromTo(runs.map((run) => inBrief(verdictsOfRun(run)))),
  };
  const head = Object.entries(lines).flatMap(([label, text]) => (text ? paragraph(text, lead(label)) : []));
  console.log(
    [
      ...head,
      ...describeReturns(restated, Boolean(returns)),
      ...describeTables(changed, Object.keys(tables).length),
    ].join("\n"),
  );
}

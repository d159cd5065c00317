import { createHash } from "node:crypto";
import type { Table } from "apache-arrow";
import { InputError } from "../errors.ts";
import { isMonthly, monthOf, spacingOf } from "./calendar.ts";
import { refuseLaterReturns, refusePeriodEndDates } from "./characteristic-checks.ts";
import { inDateRuns } from "./date-runs.ts";
import { stemOf } from "./files.ts";
import type { Account, Characteristics, InputOptions, Inputs, Omission, Source } from "./inputs.ts";
import { accountOf, Ledger, quoted } from "./ledger.ts";
import { DAY, formatTime, type Panel } from "./panel.ts";
import { readLabels } from "./read-labels.ts";
import type { RawPanels } from "./read-source.ts";
import { type Gathered, Gatherer, gather, panelsByRole, panelsOf, type Request, readPanels } from "./read-source.ts";
import { Records } from "./records.ts";
import { toReturns } from "./returns.ts";
import { keepRows } from "./rows.ts";
import { isRiskFree, keepColumns, lineUp, subtractRiskFree, toCaps, toReference } from "./side-files.ts";
import { referenceToDecimals, riskFreeOf } from "./side-units.ts";
import { adjustForSplits, pointOutSplits } from "./stock-splits.ts";
import { StripMaker } from "./strips.ts";
import { checkPrices, reviewReturns } from "./units.ts";

type ReadOptions = Pick<InputOptions, "dateColumn" | "assetColumn" | "dateFormat" | "to">;
type TableOptions = Omit<InputOptions, "panel">;

function parseDay(flag: string, text: string): number {
  const time = Date.parse(`${text}T00:00:00Z`);
  if (!Number.isNaN(time) && formatTime(time, false) === text) return time;
  throw new InputError(`--${flag} ${quoted(text)} is not a date. Write it like 2021-03-31.`);
}

const startOf = ({ from }: Pick<InputOptions, "from">): number => (from ? parseDay("from", from) : -Infinity);

function sideRequest({ dateColumn, assetColumn, dateFormat, to }: ReadOptions, holds: Request["holds"]): Request {
  const until = to ? parseDay("to", to) + DAY : Infinity;
  return { dateColumn, assetColumn, dateFormat, until, holds, isSide: true, percent: false };
}

function panelRequest(options: ReadOptions & Pick<InputOptions, "values" | "valueColumn">): Request {
  const { values, valueColumn } = options;
  return { ...sideRequest(options, values), valueColumn, isSide: false, percent: values === "percent" };
}

function checkRows({ times }: Panel, { from, to }: Pick<InputOptions, "from" | "to">, ledger: Ledger): void {
  const range = [from && `--from ${from}`, to && `--to ${to}`].filter(Boolean).join(" ");
  if (times.length === 0) ledger.refuse(range ? `has no returns within ${range}. Widen the range.` : "has no returns.");
}

/** The single field of a wide file takes the file's name. */
function namesOf({ fields }: Gathered<unknown>, { location }: Ledger): string[] {
  return fields.has("") && fields.size === 1 ? [stemOf(location.replace(/[/\\]+$/, ""))] : [...fields.keys()];
}

async function readCharacteristics(
  request: Request,
  panel: Panel,
  lag: number | undefined,
  ledger: Ledger,
): Promise<Characteristics> {
  const gathered = await gather(request, ledger, inDateRuns);
  const records = new Records([...gathered.fields.values()], gathered.axes, ledger);
  const source = { fields: namesOf(gathered, ledger), records, ...lineUp(records, panel, lag ?? 0, ledger) };
  refuseLaterReturns(source, panel, ledger);
  if (lag === undefined) refusePeriodEndDates(source, ledger);
  return source;
}

/** Cleans the panel, then reads each side file and lines it up. */
async function complete(raw: RawPanels, options: TableOptions, panelLedger: Ledger): Promise<Inputs> {
  const hasPrices = options.values === "prices";
  const { panel: given, values } = hasPrices ? adjustForSplits(raw, panelLedger) : { ...options, panel: raw.value };
  const returns = toReturns(given, { ...options, values }, startOf(options), panelLedger);
  const { panel, emptyAssets } = returns;
  checkRows(panel, options, panelLedger);
  reviewReturns(panel, panelLedger);
  if (hasPrices) pointOutSplits(panel, panelLedger);

  const ledgers = [panelLedger];
  const open = (option: keyof TableOptions): Ledger =>
    ledgers[ledgers.push(new Ledger(option, String(options[option]))) - 1];
  const request = (holds: Request["holds"]): Request => {
    const { until, ...rest } = sideRequest(options, holds);
    // Monthly files line up by month, so the panel's last month is read whole however the file dates it.
    const lastMonth = isMonthly(spacingOf(panel.times)) ? monthOf(panel.times[panel.times.length - 1]) + DAY : until;
    return { ...rest, until: Math.max(until, lastMonth) };
  };
  const readPanel = async (holds: Request["holds"], ledger: Ledger): Promise<Panel> =>
    (await readPanels(request(holds), ledger)).value;
  const ofPanel = options.values === "percent" ? "percent" : "decimal";
  const inputs: Omit<Inputs, "account"> = { panel, emptyAssets };

  if (options.riskFree) {
    const ledger = open("riskFree");
    const rates = riskFreeOf(await readPanel("rate", ledger), { given: options.riskFreeUnit, ofPanel }, ledger);
    subtractRiskFree(rates, returns, ledger);
  }
  if (options.reference) {
    const ledger = open("reference");
    const file = keepColumns(await readPanel("percent", ledger), (name) => !isRiskFree(name), ledger);
    referenceToDecimals(file, ofPanel, ledger);
    inputs.reference = toReference(file, returns, ledger);
  }
  if (options.caps) {
    const ledger = open("caps");
    inputs.caps = toCaps(await readPanel("caps", ledger), panel, ledger);
  }
  if (options.characteristics) {
    const lag = options.characteristicsLag;
    inputs.characteristics = await readCharacteristics(request("fields"), panel, lag, open("characteristics"));
  }
  if (options.groups) inputs.groups = await readLabels(panel.assets, true, options.assetColumn, open("groups"));
  if (options.breakpointAssets) {
    const listed = await readLabels(panel.assets, false, options.assetColumn, open("breakpointAssets"));
    inputs.breakpointAssets = new Set(listed.keys());
  }
  return { ...inputs, account: accountOf(ledgers) };
}

/** Reads every file that a job names, checks it and lines it up with the panel. */
export async function loadInputs(options: InputOptions): Promise<Inputs> {
  const ledger = new Ledger("panel", options.panel);
  return complete(await readPanels(panelRequest(options), ledger), options, ledger);
}

/** `loadInputs` for a panel in memory, wide or long. The table is not changed. */
export async function inputsFromArrow(table: Table, options: TableOptions): Promise<Inputs> {
  const { arrowFrame } = await import("./formats/arrow.ts");
  const location = "The Arrow table";
  const ledger = new Ledger("panel", location);
  const gatherer = new Gatherer(panelRequest(options), ledger, new StripMaker());
  await gatherer.add(arrowFrame(table.schema, table.batches, table.numRows), {
    location,
    path: "table",
    isPart: false,
  });
  const panels = panelsByRole(gatherer.finish(), ledger);
  const raw = panels.value;
  const hash = createHash("sha256").update(raw.times).update(JSON.stringify(raw.assets));
  for (const { first, values } of raw.series) hash.update(`${first}+${values.length}`).update(values);
  const bytes = table.data.reduce((total, { byteLength }) => total + byteLength, 0);
  const digest = `sha256:${hash.digest("hex")}`;
  ledger.source = { option: "panel", location, files: 0, bytes, digest, reading: gatherer.reading };
  return complete(panels, options, ledger);
}

export interface Fields {
  /** By column name, in order of name. The panels share their `times` and `assets`, and hold values as written. */
  fields: Map<string, Panel>;
  source: Source;
  omissions: Omission[];
  warnings: string[];
}

/** A panel for each numeric column of a long file, or the one panel of a wide file, named after the file. */
export async function readFields(location: string, options: ReadOptions & { option?: string } = {}): Promise<Fields> {
  const ledger = new Ledger(options.option ?? "predictions", location);
  const gathered = await gather(sideRequest(options, "fields"), ledger, new StripMaker());
  const panels = panelsOf(gathered, ledger);
  const fields = new Map(namesOf(gathered, ledger).map((name, at) => [name, panels[at]]));
  return { fields, source: ledger.source as Source, omissions: ledger.omissions, warnings: ledger.warnings };
}

/** Prices as written, stray rows included, from `from` to `to`: what `splitJumps` takes. */
export async function loadPrices(
  options: ReadOptions & Pick<InputOptions, "panel" | "valueColumn" | "from">,
): Promise<{ prices: Panel; account: Account }> {
  const ledger = new Ledger("panel", options.panel);
  const from = startOf(options);
  const { value: all } = await readPanels(panelRequest({ ...options, values: "prices" }), ledger);
  const prices = keepRows(all, (row) => all.times[row] >= from);
  ledger.omit("rows_before_from", undefined, all.times.length - prices.times.length);
  checkRows(prices, options, ledger);
  checkPrices(prices, ledger);
  return { prices, account: accountOf([ledger]) };
}

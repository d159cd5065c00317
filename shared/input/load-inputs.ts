import { createHash } from "node:crypto";
import type { Table } from "apache-arrow";
import { InputError } from "../errors.ts";
import type { Account, Omission, Source } from "../panel/account.ts";
import { isMonthly, monthOf, spacingOf } from "../panel/calendar.ts";
import { accountOf, InputLog, quoted } from "../panel/input-log.ts";
import type { InputOptions } from "../panel/input-options.ts";
import { DAY, formatTime, type Panel } from "../panel/panel.ts";
import { keepRows } from "../panel/rows.ts";
import { withDelistings } from "./cleaning/delistings.ts";
import { atFrequency, toReturns } from "./cleaning/returns.ts";
import { adjustForSplits, pointOutSplits } from "./cleaning/stock-splits.ts";
import { checkPrices, reviewReturns } from "./cleaning/units.ts";
import { stemOf } from "./formats/files.ts";
import type { Inputs } from "./inputs.ts";
import { SeriesCollector } from "./layout/column-cells.ts";
import { inDateRuns } from "./layout/date-runs.ts";
import type { RawPanels } from "./layout/read-source.ts";
import {
  type Gathered,
  Gatherer,
  gather,
  panelsByRole,
  panelsOf,
  type ReadRequest,
  readPanels,
} from "./layout/read-source.ts";
import { Records } from "./layout/records.ts";
import { refuseLaterReturns, refusePeriodEndDates } from "./side-files/characteristic-checks.ts";
import { asSignals } from "./side-files/latest-values.ts";
import { isRiskFree, keepColumns, lineUp, subtractRiskFree, toCaps, toReference } from "./side-files/line-up.ts";
import type { Characteristics } from "./side-files/lined-up.ts";
import { referenceToDecimals, riskFreeOf } from "./side-files/side-units.ts";
import { readLabels } from "./side-files/undated.ts";

type ReadOptions = Pick<InputOptions, "dateColumn" | "assetColumn" | "dateFormat" | "sheet" | "to">;
type TableOptions = Omit<InputOptions, "panel">;

function parseDay(flag: string, text: string): number {
  const time = Date.parse(`${text}T00:00:00Z`);
  if (!Number.isNaN(time) && formatTime(time, false) === text) return time;
  throw new InputError(`--${flag} ${quoted(text)} is not a date. Write it like 2021-03-31.`);
}

const startOf = ({ from }: Pick<InputOptions, "from">): number => (from ? parseDay("from", from) : -Infinity);

function sideRequest(
  { dateColumn, assetColumn, dateFormat, sheet, to }: ReadOptions,
  holds: ReadRequest["holds"],
): ReadRequest {
  const until = to ? parseDay("to", to) + DAY : Infinity;
  return { dateColumn, assetColumn, dateFormat, sheet, until, holds, isSide: true, percent: false };
}

function panelRequest(options: ReadOptions & Pick<InputOptions, "values" | "valueColumn">): ReadRequest {
  const { values, valueColumn } = options;
  return { ...sideRequest(options, values), valueColumn, isSide: false, percent: values === "percent" };
}

function checkRows({ times }: Panel, { from, to }: Pick<InputOptions, "from" | "to">, log: InputLog): void {
  const range = [from && `--from ${from}`, to && `--to ${to}`].filter(Boolean).join(" ");
  if (times.length === 0) log.refuse(range ? `has no returns within ${range}. Widen the range.` : "has no returns.");
}

/** The single field of a wide file takes the file's name. */
function namesOf({ fields }: Gathered<unknown>, { location }: InputLog): string[] {
  return fields.has("") && fields.size === 1 ? [stemOf(location.replace(/[/\\]+$/, ""))] : [...fields.keys()];
}

async function readCharacteristics(
  request: ReadRequest,
  panel: Panel,
  lag: number | undefined,
  log: InputLog,
): Promise<Characteristics> {
  const gathered = await gather(request, log, inDateRuns);
  const records = new Records([...gathered.fields.values()], gathered.axes, log);
  const source = { fields: namesOf(gathered, log), records, ...lineUp(records, panel, lag ?? 0, log) };
  refuseLaterReturns(source, panel, log);
  if (lag === undefined) refusePeriodEndDates(source, log);
  return source;
}

/** Cleans the panel, then reads each side file and lines it up. */
async function complete(raw: RawPanels, options: TableOptions, panelLog: InputLog): Promise<Inputs> {
  const hasPrices = options.values === "prices";
  const { panel: given, values } = hasPrices ? adjustForSplits(raw, panelLog) : { ...options, panel: raw.value };
  const cleaned = toReturns(
    withDelistings(given, raw.delisting, values, panelLog),
    { ...options, values },
    startOf(options),
    panelLog,
  );
  checkRows(cleaned.panel, options, panelLog);
  if (values !== "levels") reviewReturns(cleaned.panel, panelLog);
  if (hasPrices) pointOutSplits(cleaned.panel, panelLog);
  const returns = atFrequency(cleaned, options, panelLog);
  const { emptyAssets } = returns;
  const panel = Object.assign(returns.panel, { hasChanges: values === "levels" });

  const logs = [panelLog];
  const open = (option: keyof TableOptions): InputLog =>
    logs[logs.push(new InputLog(option, String(options[option]))) - 1];
  const request = (holds: ReadRequest["holds"]): ReadRequest => {
    const { until, ...rest } = sideRequest(options, holds);
    // Monthly files line up by month, so the panel's last month is read whole however the file dates it.
    const lastMonth = isMonthly(spacingOf(panel.times)) ? monthOf(panel.times[panel.times.length - 1]) + DAY : until;
    return { ...rest, until: Math.max(until, lastMonth) };
  };
  const readPanel = async (holds: ReadRequest["holds"], log: InputLog): Promise<Panel> =>
    (await readPanels(request(holds), log)).value;
  const ofPanel = options.values === "percent" ? "percent" : "decimal";
  const inputs: Omit<Inputs, "account"> = { panel, emptyAssets };

  if (options.riskFree) {
    const log = open("riskFree");
    const rates = riskFreeOf(await readPanel("rate", log), { given: options.riskFreeUnit, ofPanel }, log);
    subtractRiskFree(rates, returns, log);
  }
  if (options.reference) {
    const log = open("reference");
    const file = keepColumns(await readPanel("percent", log), (name) => !isRiskFree(name), log);
    referenceToDecimals(file, ofPanel, log);
    inputs.reference = toReference(file, returns, log);
  }
  if (options.caps) {
    const log = open("caps");
    inputs.caps = toCaps(await readPanel("caps", log), panel, log);
  }
  if (options.characteristics) {
    const lag = options.characteristicsLag;
    inputs.characteristics = await readCharacteristics(request("fields"), panel, lag, open("characteristics"));
  }
  if (options.signals) {
    const lag = options.signalsLag ?? (options.characteristics ? undefined : options.characteristicsLag);
    inputs.signals = asSignals(await readCharacteristics(request("fields"), panel, lag, open("signals")));
  }
  if (options.groups) inputs.groups = await readLabels(panel.assets, true, options.assetColumn, open("groups"));
  if (options.breakpointAssets) {
    const listed = await readLabels(panel.assets, false, options.assetColumn, open("breakpointAssets"));
    inputs.breakpointAssets = new Set(listed.keys());
  }
  return { ...inputs, account: accountOf(logs) };
}

/** Reads every file that a job names, checks it and lines it up with the panel. */
export async function loadInputs(options: InputOptions): Promise<Inputs> {
  const log = new InputLog("panel", options.panel);
  return complete(await readPanels(panelRequest(options), log), options, log);
}

/** `loadInputs` for a panel in memory, wide or long. The table is not changed. */
export async function inputsFromArrow(table: Table, options: TableOptions): Promise<Inputs> {
  const { arrowFrame } = await import("./formats/arrow.ts");
  const location = "The Arrow table";
  const log = new InputLog("panel", location);
  const gatherer = new Gatherer(panelRequest(options), log, new SeriesCollector());
  await gatherer.add(arrowFrame(table.schema, table.batches, table.numRows), {
    location,
    path: "table",
    isPart: false,
  });
  const panels = panelsByRole(gatherer.finish(), log);
  const raw = panels.value;
  const hash = createHash("sha256").update(raw.times).update(JSON.stringify(raw.assets));
  for (const { first, values } of raw.series) hash.update(`${first}+${values.length}`).update(values);
  const bytes = table.data.reduce((total, { byteLength }) => total + byteLength, 0);
  const digest = `sha256:${hash.digest("hex")}`;
  log.source = { option: "panel", location, files: 0, bytes, digest, reading: gatherer.reading };
  return complete(panels, options, log);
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
  const log = new InputLog(options.option ?? "predictions", location);
  const gathered = await gather(sideRequest(options, "fields"), log, new SeriesCollector());
  const panels = panelsOf(gathered, log);
  const fields = new Map(namesOf(gathered, log).map((name, at) => [name, panels[at]]));
  return { fields, source: log.source as Source, omissions: log.omissions, warnings: log.warnings };
}

/** Prices as written, stray rows included, from `from` to `to`: what `splitJumps` takes. */
export async function loadPrices(
  options: ReadOptions & Pick<InputOptions, "panel" | "valueColumn" | "from">,
): Promise<{ prices: Panel; account: Account }> {
  const log = new InputLog("panel", options.panel);
  const from = startOf(options);
  const { value: all } = await readPanels(panelRequest({ ...options, values: "prices" }), log);
  const prices = keepRows(all, (row) => all.times[row] >= from);
  log.omit("rows_before_from", undefined, all.times.length - prices.times.length);
  checkRows(prices, options, log);
  checkPrices(prices, log);
  return { prices, account: accountOf([log]) };
}

import { dayOf } from "../../panel/calendar.ts";
import type { InputLog } from "../../panel/input-log.ts";
import { checkLimit } from "../../panel/limits.ts";
import type { Panel } from "../../panel/panel.ts";
import { DateReader } from "../formats/dates.ts";
import { visitFrames } from "../formats/files.ts";
import { type DecodedRecords, Dictionary, type Frame } from "../formats/frame.ts";
import type { Place } from "../formats/input-file.ts";
import type { SPLIT_NAMES } from "../formats/names.ts";
import { NumberReader } from "../formats/numbers.ts";
import { assemble } from "./assemble.ts";
import { type Axes, axesOf } from "./axes.ts";
import { type Collector, type ColumnCells, type Runs, SeriesCollector } from "./column-cells.ts";
import { FILE_NAME } from "./column-finder.ts";
import { findLayout, type Wanted } from "./layout.ts";
import { type NamedFile, withoutPeriods } from "./period-files.ts";
import { recordKeys } from "./record-keys.ts";

export interface ReadRequest extends Wanted {
  dateFormat?: string;
  sheet?: string;
  /** Whether values are in percent. */
  percent: boolean;
  /** Rows at or after this time are left out before anything is checked or counted. */
  until: number;
}

/** Hands out so many values in all. In small pieces, every 64 MB of them would have V8 collect all of its garbage. */
function inOnePiece(total: number): (length: number) => Float64Array {
  let all: Float64Array | undefined;
  let end = 0;
  return (length) => {
    all ??= new Float64Array(total);
    end += length;
    return all.subarray(end - length, end);
  };
}

/** In place: a negative quote is a price, and 0 is none. */
function toPrices(quotes: Float64Array): void {
  for (let at = 0; at < quotes.length; at++) quotes[at] = Math.abs(quotes[at]) || NaN;
}

export interface Gathered<Keys> {
  axes: Axes;
  /** In order of name. The one field of a wide file is `""`. */
  fields: Map<string, ColumnCells<Keys>[]>;
}

/** Gathers the cells of one input option, whose frames may differ in format and layout. */
export class Gatherer<Keys> {
  readonly dateReader: DateReader;
  private readonly dates: Dictionary;
  private readonly assets: Dictionary;
  /** By field. */
  private readonly stretches = new Map<string, ColumnCells<Keys>[]>();
  private readonly readings = new Set<string>();
  private readonly unused = new Set<string>();
  private readonly named: NamedFile[] = [];
  private cells = 0;
  private readonly request: ReadRequest;
  private readonly log: InputLog;
  private readonly collector: Collector<Keys>;

  constructor(request: ReadRequest, log: InputLog, collector: Collector<Keys>) {
    this.request = request;
    this.log = log;
    this.collector = collector;
    this.dateReader = new DateReader(request.dateFormat);
    this.dates = new Dictionary(log.location, "rows");
    this.assets = new Dictionary(log.location, "assets");
  }

  async add(frame: Frame, file: Place): Promise<void> {
    const { request, log } = this;
    const layout = findLayout(frame.columns, file, request, this.dateReader);
    const { asset, values, unused, shape, phrase } = layout;
    this.readings.add(`${shape} ${frame.format}; ${phrase}`);
    for (const name of unused) this.unused.add(name);
    // Column names have been trimmed already.
    const named = new Set<string>();
    for (const { asset, field } of values)
      if (asset && named.size === named.add(`${field}\n${asset}`).size) log.mergedNames.add(asset.normalize());
    const count = (records: number): void => {
      this.cells += records * values.length;
      checkLimit(log.location, "cells", this.cells);
    };
    count(frame.length ?? 0);
    if (frame.length && shape !== "long") checkLimit(file.location, "rows", frame.length);

    const { keys, of: keysOf } = recordKeys(layout, this.dates, this.assets);
    const numbers = new NumberReader(file.location, frame.columns, request.percent, log);
    // In a wide file, a column that looks like text is a note if it has no number, and otherwise an asset.
    for (const { index } of values) {
      if (shape === "wide" && frame.columns[index].kind === "text") numbers.doubtful.set(index, undefined);
    }
    const stretches = values.map((): ColumnCells<Keys>[] => []);
    let ends: number[] = [];
    const receive = (batch: DecodedRecords): void => {
      if (frame.length === undefined) count(batch.length);
      for (const { slots, ...own } of keysOf(batch)) {
        for (const slot of slots) if (values[slot].isQuoted) toPrices(batch.values[slot].values);
        const columns = slots.map((slot) => batch.values[slot]);
        const made = this.collector.make(own, columns, batch.length === frame.length);
        for (const [at, more] of made.entries()) stretches[slots[at]].push(...more);
        if (batch.length > 0) ends = [ends[0] ?? own.dates[0], own.dates[batch.length - 1]];
      }
    };
    const kept = this.collector.keepsColumns && shape === "long" ? frame.length : undefined;
    const allocate = kept ? inOnePiece(kept * values.length) : undefined;
    await frame.scan({ keys, values: values.map(({ index }) => index), numbers, allocate }, receive, log);
    if (asset?.name === FILE_NAME && ends.length > 0) this.named.push({ name: `${asset.fixed}`, ends });

    values.forEach(({ index, field, role, asset: name = asset?.fixed }, slot) => {
      const key = request.holds === "fields" ? field : (role ?? "value");
      const gathered = this.stretches.get(key) ?? [];
      this.stretches.set(key, gathered);
      const refusal = numbers.doubtful.get(index);
      if (refusal && stretches[slot].length > 0) throw refusal;
      if (refusal) this.unused.add(frame.columns[index].name);
      const code = refusal || name === undefined ? undefined : this.assets.code(name);
      for (const stretch of stretches[slot]) gathered.push({ ...stretch, asset: code });
    });
  }

  /** How the frames were understood. */
  get reading(): string {
    return [...this.readings].sort().join(" | ");
  }

  finish(): Gathered<Keys> {
    const { log } = this;
    for (const name of this.unused) log.omit("unused_columns", name);
    let times = this.dateReader.times(this.dates.labels, log);
    const names = withoutPeriods(this.assets.labels, this.named, times);
    if (this.collector.areDailyBars?.([...this.stretches.values()], times, names)) times = times.map(dayOf);
    const axes = axesOf(times, this.assets.labels, this.request.until, log, names);
    if (this.dates.labels.length === 0) log.refuse("has a header but no rows.");
    return { axes, fields: new Map([...this.stretches].sort(([a], [b]) => (a < b ? -1 : 1))) };
  }
}

/** The one reader of dated files: all that is at the log's location. */
export async function gather<Keys>(
  request: ReadRequest,
  log: InputLog,
  collector: Collector<Keys>,
): Promise<Gathered<Keys>> {
  const gatherer = new Gatherer(request, log, collector);
  const hints = {
    dates: gatherer.dateReader,
    dateColumn: request.dateColumn,
    sheet: request.sheet === undefined ? undefined : { name: request.sheet, isRequired: !request.isSide },
  };
  const read = await visitFrames(log, hints, (frame, file) => gatherer.add(frame, file));
  log.source = { option: log.option, location: log.location, ...read, reading: gatherer.reading };
  return gatherer.finish();
}

/** One for each field. They share their rows and assets, some of which may be empty. */
export function panelsOf({ axes, fields }: Gathered<Runs>, log: InputLog): Panel[] {
  return [...fields.values()].map((stretches) => assemble(stretches.splice(0), axes, log));
}

/** For a request of one field: its panel as `value`, and by role those of the columns that are evidence about it. */
export function panelsByRole(gathered: Gathered<Runs>, log: InputLog): RawPanels {
  const panels = panelsOf(gathered, log);
  return Object.fromEntries([...gathered.fields.keys()].map((role, at) => [role, panels[at]])) as RawPanels;
}

export type RawPanels = { value: Panel } & Partial<Record<keyof typeof SPLIT_NAMES | "delisting", Panel>>;

export async function readPanels(request: ReadRequest, log: InputLog): Promise<RawPanels> {
  return panelsByRole(await gather(request, log, new SeriesCollector()), log);
}

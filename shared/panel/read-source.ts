import { assemble } from "./assemble.ts";
import { type Axes, axesOf } from "./axes.ts";
import { DateReader } from "./dates.ts";
import { type Place, visitFrames } from "./files.ts";
import { type Batch, Dictionary, type Frame, type Key } from "./formats/frame.ts";
import { NumberReader } from "./formats/numbers.ts";
import { findLayout, type Wanted } from "./layout.ts";
import type { Ledger } from "./ledger.ts";
import { checkLimit } from "./limits.ts";
import type { SPLIT_NAMES } from "./names.ts";
import type { Panel } from "./panel.ts";
import { type Maker, type Runs, type Strip, StripMaker } from "./strips.ts";

export interface Request extends Wanted {
  dateFormat?: string;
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

export interface Gathered<Keys> {
  axes: Axes;
  /** In order of name. The one field of a wide file is `""`. */
  fields: Map<string, Strip<Keys>[]>;
}

/** Gathers the cells of one input option, whose frames may differ in format and layout. */
export class Gatherer<Keys> {
  readonly dateReader: DateReader;
  private readonly dates: Dictionary;
  private readonly assets: Dictionary;
  /** By field. */
  private readonly strips = new Map<string, Strip<Keys>[]>();
  private readonly readings = new Set<string>();
  private readonly unused = new Set<string>();
  private cells = 0;
  private readonly request: Request;
  private readonly ledger: Ledger;
  private readonly maker: Maker<Keys>;

  constructor(request: Request, ledger: Ledger, maker: Maker<Keys>) {
    this.request = request;
    this.ledger = ledger;
    this.maker = maker;
    this.dateReader = new DateReader(request.dateFormat);
    this.dates = new Dictionary(ledger.location, "rows");
    this.assets = new Dictionary(ledger.location, "assets");
  }

  async add(frame: Frame, file: Place): Promise<void> {
    const { request, ledger } = this;
    const { date, asset, values, unused, shape, phrase } = findLayout(frame.columns, file, request, this.dateReader);
    this.readings.add(`${shape} ${frame.format}; ${phrase}`);
    for (const name of unused) this.unused.add(name);
    const count = (records: number): void => {
      this.cells += records * values.length;
      checkLimit(ledger.location, "cells", this.cells);
    };
    count(frame.length ?? 0);
    if (frame.length && shape !== "long") checkLimit(file.location, "rows", frame.length);

    const keys: Key[] = [];
    if (date.index !== undefined) keys.push({ column: date.index, dictionary: this.dates, isDate: true });
    if (asset?.index !== undefined) keys.push({ column: asset.index, dictionary: this.assets });
    const numbers = new NumberReader(file.location, frame.columns, request.percent, ledger);
    // In a wide file, a column that looks like text is a note if it has no number, and otherwise an asset.
    for (const { index } of values) {
      if (shape === "wide" && frame.columns[index].kind === "text") numbers.doubtful.set(index, undefined);
    }
    const strips = values.map((): Strip<Keys>[] => []);
    const receive = (batch: Batch): void => {
      if (frame.length === undefined) count(batch.length);
      const dates =
        date.fixed === undefined ? batch.keys[0] : new Int32Array(batch.length).fill(this.dates.code(date.fixed));
      const assets = asset?.index === undefined ? undefined : batch.keys[keys.length - 1];
      const made = this.maker.make({ dates, assets }, batch.values, batch.length === frame.length);
      for (const [slot, more] of made.entries()) strips[slot].push(...more);
    };
    const kept = this.maker.keepsColumns && shape === "long" ? frame.length : undefined;
    const allocate = kept ? inOnePiece(kept * values.length) : undefined;
    await frame.scan({ keys, values: values.map(({ index }) => index), numbers, allocate }, receive, ledger);

    values.forEach(({ index, field, role, asset: name = asset?.fixed }, slot) => {
      const key = request.holds === "fields" ? field : (role ?? "value");
      const gathered = this.strips.get(key) ?? [];
      this.strips.set(key, gathered);
      const refusal = numbers.doubtful.get(index);
      if (refusal && strips[slot].length > 0) throw refusal;
      if (refusal) this.unused.add(frame.columns[index].name);
      const code = refusal || name === undefined ? undefined : this.assets.code(name);
      for (const strip of strips[slot]) gathered.push({ ...strip, asset: code });
    });
  }

  /** How the frames were understood. */
  get reading(): string {
    return [...this.readings].sort().join(" | ");
  }

  finish(): Gathered<Keys> {
    const { ledger } = this;
    for (const name of this.unused) ledger.omit("unused_columns", name);
    const axes = axesOf(
      this.dateReader.times(this.dates.labels, ledger),
      this.assets.labels,
      this.request.until,
      ledger,
    );
    if (this.dates.labels.length === 0) ledger.refuse("has a header but no rows.");
    return { axes, fields: new Map([...this.strips].sort(([a], [b]) => (a < b ? -1 : 1))) };
  }
}

/** The one reader of dated files: all that is at the ledger's location. */
export async function gather<Keys>(request: Request, ledger: Ledger, maker: Maker<Keys>): Promise<Gathered<Keys>> {
  const gatherer = new Gatherer(request, ledger, maker);
  const hints = { dates: gatherer.dateReader, dateColumn: request.dateColumn };
  const read = await visitFrames(ledger, hints, (frame, file) => gatherer.add(frame, file));
  ledger.source = { option: ledger.option, location: ledger.location, ...read, reading: gatherer.reading };
  return gatherer.finish();
}

/** One for each field. They share their rows and assets, some of which may be empty. */
export function panelsOf({ axes, fields }: Gathered<Runs>, ledger: Ledger): Panel[] {
  return [...fields.values()].map((strips) => assemble(strips.splice(0), axes, ledger));
}

/** For a request of one field: its panel as `value`, and by role those of the columns that are evidence about it. */
export function panelsByRole(gathered: Gathered<Runs>, ledger: Ledger): RawPanels {
  const panels = panelsOf(gathered, ledger);
  return Object.fromEntries([...gathered.fields.keys()].map((role, at) => [role, panels[at]])) as RawPanels;
}

export type RawPanels = { value: Panel } & Partial<Record<keyof typeof SPLIT_NAMES, Panel>>;

export async function readPanels(request: Request, ledger: Ledger): Promise<RawPanels> {
  return panelsByRole(await gather(request, ledger, new StripMaker()), ledger);
}

import { assemble } from "./assemble.js";
import { axesOf } from "./axes.js";
import { DateReader } from "./dates.js";
import { type Place, visitFrames } from "./files.js";
import { type Batch, Dictionary, type Frame, type Key } from "./formats/frame.js";
import { NumberReader } from "./formats/numbers.js";
import { findLayout, type Wanted } from "./layout.js";
import type { Ledger } from "./ledger.js";
import { checkLimit } from "./limits.js";
import type { Panel } from "./panel.js";
import { type Strip, StripMaker } from "./strips.js";

export interface Request extends Wanted {
  dateFormat?: string;
  /** Whether values are in percent. */
  percent: boolean;
  /** Rows at or after this time are left out before anything is checked or counted. */
  until: number;
}

/** Gathers the frames of one input option, which may differ in format and layout, into panels. */
export class PanelBuilder {
  readonly dateReader: DateReader;
  private readonly dates: Dictionary;
  private readonly assets: Dictionary;
  /** By field. */
  private readonly strips = new Map<string, Strip[]>();
  private readonly maker = new StripMaker();
  private readonly readings = new Set<string>();
  private readonly unused = new Set<string>();
  private cells = 0;

  constructor(
    private readonly request: Request,
    private readonly ledger: Ledger,
  ) {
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
    const strips = values.map((): Strip[] => []);
    const receive = (batch: Batch): void => {
      if (frame.length === undefined) count(batch.length);
      const dates =
        date.fixed === undefined ? batch.keys[0] : new Int32Array(batch.length).fill(this.dates.code(date.fixed));
      const made =
        asset?.index === undefined
          ? this.maker.ofSeries(dates, batch.values, batch.length === frame.length)
          : this.maker.ofRecords(dates, batch.keys[keys.length - 1], batch.values);
      for (const [slot, more] of made.entries()) strips[slot].push(...more);
    };
    await frame.scan({ keys, values: values.map(({ index }) => index), numbers }, receive, ledger);

    values.forEach(({ index, field, asset: name = asset?.fixed }, slot) => {
      const key = request.holds === "fields" ? field : "value";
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

  /** By field, in order of name. The panels share their rows and assets, some of which may be empty. */
  finish(): Map<string, Panel> {
    const { ledger } = this;
    for (const name of this.unused) ledger.omit("unused_columns", name);
    const axes = axesOf(
      this.dateReader.times(this.dates.labels, ledger),
      this.assets.labels,
      this.request.until,
      ledger,
    );
    if (this.dates.labels.length === 0) ledger.refuse("has a header but no rows.");
    const fields = [...this.strips].sort(([a], [b]) => (a < b ? -1 : 1));
    return new Map(fields.map(([field, strips]) => [field, assemble(strips.splice(0), axes, ledger)]));
  }
}

/** The one reader of dated files: a panel for each field at the ledger's location. */
export async function readSource(request: Request, ledger: Ledger): Promise<Map<string, Panel>> {
  const builder = new PanelBuilder(request, ledger);
  const hints = { dates: builder.dateReader, dateColumn: request.dateColumn };
  const read = await visitFrames(ledger, hints, (frame, file) => builder.add(frame, file));
  ledger.source = { option: ledger.option, location: ledger.location, ...read, reading: builder.reading };
  return builder.finish();
}

/** For a request of one field. */
export async function readPanel(request: Request, ledger: Ledger): Promise<Panel> {
  const [panel] = (await readSource(request, ledger)).values();
  return panel;
}

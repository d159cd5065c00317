// Files with a line for each asset and no dates: lists, groups and weights.

import { type InputLog, quoted } from "../../panel/input-log.ts";
import { checkLimit } from "../../panel/limits.ts";
import { valueAt } from "../../panel/panel.ts";
import { DateReader } from "../formats/dates.ts";
import { visitFrames } from "../formats/files.ts";
import { Dictionary } from "../formats/frame.ts";
import { ASSET_NAMES, GROUP_NAMES, isUnnamed, LOOSE_ASSET_NAMES, WEIGHT_NAMES } from "../formats/names.ts";
import { marksOf, NumberReader } from "../formats/numbers.ts";
import { cleanName } from "../layout/axes.ts";
import { ColumnFinder } from "../layout/column-finder.ts";
import { matchAssets } from "./line-up.ts";

interface Wanted {
  /** Those that the file is expected to name. */
  assets: string[];
  assetColumn?: string;
  /** What the file has beside each asset. */
  role?: "group" | "weight";
}

/** Visits each line. A group or a weight that it does not have is empty, or NaN. */
async function readLines(
  { assets, assetColumn, role }: Wanted,
  log: InputLog,
  visit: (asset: string, group: string, weight: number) => void,
): Promise<void> {
  const readings = new Set<string>();
  const read = await visitFrames(log, { dates: new DateReader() }, async (frame, file) => {
    checkLimit(file.location, "rows", frame.length ?? 0);
    const finder = new ColumnFinder(file.location, frame.columns, true);
    const usable = finder.columns.filter(({ kind }) => kind !== "other");
    const asset =
      finder.named("asset", assetColumn, usable) ??
      finder.usual("asset", [...ASSET_NAMES, ...LOOSE_ASSET_NAMES], usable) ??
      usable.find(({ name, kind }) => kind === "text" || !isUnnamed(name)) ??
      finder.refuse("has no column of assets", finder.fixFor("asset"));
    const chosen = [asset];
    if (role) {
      const others = usable.filter((column) => column !== asset && !isUnnamed(column.name));
      const other =
        finder.usual(role, role === "group" ? GROUP_NAMES : WEIGHT_NAMES, others) ?? finder.only(role, others);
      chosen.push(other ?? finder.refuse(`has no column of ${role}s`, `Add one called "${role}"`));
    }
    // A header that is an expected asset, or a name and a weight, is the first line of a file without one.
    // pandas calls the values of a series without a name "0".
    const first = chosen[1]?.name ?? "";
    const isWeight = role === "weight" && first !== "0" && marksOf(first).length > 0;
    const hasHeader = !["CSV", "workbook"].includes(frame.format) || !(isWeight || assets.includes(asset.name));
    const places = chosen.map(({ name }, at) => `${at ? role : "asset"}s in ${quoted(name)}`);
    readings.add(`${frame.format}; ${hasHeader ? places.join(", ") : "no header"}`);

    const dictionary = new Dictionary(file.location, "assets");
    const columns = chosen.map(({ index }) => index as number);
    const values = role === "weight" ? columns.splice(1) : [];
    const numbers = new NumberReader(file.location, frame.columns, false, log);
    await frame.scan(
      { keys: columns.map((column) => ({ column, dictionary })), values, numbers },
      (batch) => {
        for (let record = 0; record < batch.length; record++) {
          const [name, group = ""] = batch.keys.map((codes) => cleanName(dictionary.labels[codes[record]], log));
          visit(name, group, values.length > 0 ? valueAt(batch.values[0], record) : NaN);
        }
      },
      log,
    );
    if (!hasHeader) visit(asset.name, first, values.length > 0 ? numbers.read(first, values[0], 1) : NaN);
  });
  log.source = { option: log.option, location: log.location, ...read, reading: [...readings].sort().join(" | ") };
}

/** Asset to label, for the assets of the panel. Without `labelled` the file is a list, and the labels are empty. */
export async function readLabels(
  assets: string[],
  labelled: boolean,
  assetColumn: string | undefined,
  log: InputLog,
): Promise<Map<string, string>> {
  const labels = new Map<string, string>();
  await readLines({ assets, assetColumn, role: labelled ? "group" : undefined }, log, (asset, group) => {
    const label = labelled ? group : "";
    if (!asset || (labelled && !label)) return;
    const held = labels.get(asset) ?? label;
    if (held !== label) log.refuse(`puts ${quoted(asset)} in two groups: ${quoted(held, label)}. Keep one.`);
    labels.set(asset, label);
  });
  const positions = matchAssets(assets, [...labels.keys()], log, labelled);
  return new Map(assets.flatMap((asset, at) => (positions[at] < 0 ? [] : [[asset, labels.get(asset) as string]])));
}

/** Asset to weight, for every line of the file. */
export async function readWeights(
  assets: string[],
  assetColumn: string | undefined,
  log: InputLog,
): Promise<Map<string, number>> {
  const weights = new Map<string, number>();
  await readLines({ assets, assetColumn, role: "weight" }, log, (asset, _, weight) => {
    if (!asset && Number.isNaN(weight)) return;
    if (!asset) log.refuse(`has a weight of ${weight} without an asset. Name the asset, or delete the line.`);
    if (!Number.isFinite(weight)) log.refuse(`has no weight for ${quoted(asset)}. Give it one, or delete the line.`);
    if (weights.has(asset))
      log.refuse(`names ${quoted(asset)} twice. Give one portfolio, with one line for each asset.`);
    weights.set(asset, weight);
  });
  return weights;
}

import { type InputLog, quoted } from "../../panel/input-log.ts";
import { checkLimit } from "../../panel/limits.ts";
import { DateReader } from "../formats/dates.ts";
import { visitFrames } from "../formats/files.ts";
import { Dictionary } from "../formats/frame.ts";
import { ASSET_NAMES, GROUP_NAMES, isUnnamed, LOOSE_ASSET_NAMES } from "../formats/names.ts";
import { NumberReader } from "../formats/numbers.ts";
import { cleanName } from "../layout/axes.ts";
import { ColumnFinder } from "../layout/column-finder.ts";
import { matchAssets } from "./line-up.ts";

/** Asset to label, for the assets of the panel in an undated file. Without `labelled` it is a list, with empty labels. */
export async function readLabels(
  assets: string[],
  labelled: boolean,
  assetColumn: string | undefined,
  log: InputLog,
): Promise<Map<string, string>> {
  const labels = new Map<string, string>();
  const readings = new Set<string>();
  const add = (asset: string, label = ""): void => {
    if (!asset || (labelled && !label)) return;
    const held = labels.get(asset) ?? label;
    if (held !== label) log.refuse(`puts ${quoted(asset)} in two groups: ${quoted(held, label)}. Keep one.`);
    labels.set(asset, label);
  };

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
    if (labelled) {
      const others = usable.filter((column) => column !== asset && !isUnnamed(column.name));
      const group = finder.usual("group", GROUP_NAMES, others) ?? finder.only("group", others);
      chosen.push(group ?? finder.refuse("has no column of groups", 'Add one called "group"'));
    }
    const names = chosen.map(({ name }) => name);
    // A header that is an asset of the panel is the first line of a file without one.
    const hasHeader = frame.format !== "CSV" || !assets.includes(asset.name);
    if (!hasHeader) add(names[0], names[1]);
    const places = names.map((name, at) => `${at ? "groups" : "assets"} in ${quoted(name)}`);
    readings.add(`${frame.format}; ${hasHeader ? places.join(", ") : "no header"}`);

    const dictionary = new Dictionary(file.location, "assets");
    const keys = chosen.map(({ index }) => ({ column: index as number, dictionary }));
    const numbers = new NumberReader(file.location, frame.columns, false, log);
    await frame.scan(
      { keys, values: [], numbers },
      (batch) => {
        for (let record = 0; record < batch.length; record++) {
          const [name, label] = batch.keys.map((codes) => cleanName(dictionary.labels[codes[record]], log));
          add(name, label);
        }
      },
      log,
    );
  });
  log.source = {
    option: log.option,
    location: log.location,
    ...read,
    reading: [...readings].sort().join(" | "),
  };
  const positions = matchAssets(assets, [...labels.keys()], log, labelled);
  return new Map(assets.flatMap((asset, at) => (positions[at] < 0 ? [] : [[asset, labels.get(asset) as string]])));
}

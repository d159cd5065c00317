import { cleanName } from "./axes.ts";
import { Chooser } from "./chooser.ts";
import { DateReader } from "./dates.ts";
import { visitFrames } from "./files.ts";
import { Dictionary } from "./formats/frame.ts";
import { NumberReader } from "./formats/numbers.ts";
import { type Ledger, quoted } from "./ledger.ts";
import { checkLimit } from "./limits.ts";
import { ASSET_NAMES, GROUP_NAMES, isUnnamed, LOOSE_ASSET_NAMES } from "./names.ts";
import { matchAssets } from "./side-files.ts";

/** Asset to label, for the assets of the panel in an undated file. Without `labelled` it is a list, with empty labels. */
export async function readLabels(
  assets: string[],
  labelled: boolean,
  assetColumn: string | undefined,
  ledger: Ledger,
): Promise<Map<string, string>> {
  const labels = new Map<string, string>();
  const readings = new Set<string>();
  const add = (asset: string, label = ""): void => {
    if (!asset || (labelled && !label)) return;
    const held = labels.get(asset) ?? label;
    if (held !== label) ledger.refuse(`puts ${quoted(asset)} in two groups: ${quoted(held, label)}. Keep one.`);
    labels.set(asset, label);
  };

  const read = await visitFrames(ledger, { dates: new DateReader() }, async (frame, file) => {
    checkLimit(file.location, "rows", frame.length ?? 0);
    const choose = new Chooser(file.location, frame.columns, true);
    const usable = choose.columns.filter(({ kind }) => kind !== "other");
    const asset =
      choose.named("asset", assetColumn, usable) ??
      choose.usual("asset", [...ASSET_NAMES, ...LOOSE_ASSET_NAMES], usable) ??
      usable.find(({ name, kind }) => kind === "text" || !isUnnamed(name)) ??
      choose.refuse("has no column of assets", choose.fixFor("asset"));
    const chosen = [asset];
    if (labelled) {
      const others = usable.filter((column) => column !== asset && !isUnnamed(column.name));
      const group = choose.usual("group", GROUP_NAMES, others) ?? choose.only("group", others);
      chosen.push(group ?? choose.refuse("has no column of groups", 'Add one called "group"'));
    }
    const names = chosen.map(({ name }) => name);
    // A header that is an asset of the panel is the first line of a file without one.
    const hasHeader = frame.format !== "CSV" || !assets.includes(asset.name);
    if (!hasHeader) add(names[0], names[1]);
    const places = names.map((name, at) => `${at ? "groups" : "assets"} in ${quoted(name)}`);
    readings.add(`${frame.format}; ${hasHeader ? places.join(", ") : "no header"}`);

    const dictionary = new Dictionary(file.location, "assets");
    const keys = chosen.map(({ index }) => ({ column: index as number, dictionary }));
    const numbers = new NumberReader(file.location, frame.columns, false, ledger);
    await frame.scan(
      { keys, values: [], numbers },
      (batch) => {
        for (let record = 0; record < batch.length; record++) {
          const [name, label] = batch.keys.map((codes) => cleanName(dictionary.labels[codes[record]], ledger));
          add(name, label);
        }
      },
      ledger,
    );
  });
  ledger.source = {
    option: ledger.option,
    location: ledger.location,
    ...read,
    reading: [...readings].sort().join(" | "),
  };
  const positions = matchAssets(assets, [...labels.keys()], ledger, labelled);
  return new Map(assets.flatMap((asset, at) => (positions[at] < 0 ? [] : [[asset, labels.get(asset) as string]])));
}

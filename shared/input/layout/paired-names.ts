// Column names that hold both a field and an asset.

import { BAR_NAMES, FIELD_NAMES, plainName, VALUE_NAMES } from "../formats/names.ts";

export type Pair = [field: string, asset: string];

/** pandas names the columns of a two-level header like `('Close', 'AAPL')`, with the levels in either order. */
const STACKED = /^\(['"](.*)['"], ['"]?(.*?)['"]?\)$/;

function stackedPairs(names: string[]): Pair[] | undefined {
  if (!names.every((name) => STACKED.test(name))) return undefined;
  const pairs = names.map((name) => STACKED.exec(name)?.slice(1) as Pair);
  const known = (level: number): number => pairs.filter((pair) => BAR_NAMES.has(plainName(pair[level]))).length;
  return known(1) > known(0) ? pairs.map(([asset, field]) => [field, asset]) : pairs;
}

/** At the separator that leaves the longest known field at one end, as in `Adj Close_AAPL` or `AAPL.Adjusted`. */
function split(name: string, isFieldFirst: boolean): Pair | undefined {
  const cuts = Array.from(
    name.replace(/[)\]]$/, "").matchAll(/[\s_.:|/([-]+/g),
    ({ index, 0: separator, input }): Pair => {
      const [before, after] = [name.slice(0, index), input.slice(index + separator.length)];
      return isFieldFirst ? [before, after] : [after, before];
    },
  );
  const isKnown = ([field, asset]: Pair): boolean => asset !== "" && FIELD_NAMES.has(plainName(field));
  return isFieldFirst ? cuts.findLast(isKnown) : cuts.find(isKnown);
}

/** High and Low alone may be the legs of portfolios. */
const TELLING = new Set(
  [...VALUE_NAMES.prices.slice(0, 2), ...VALUE_NAMES.returns.slice(0, 1), ["volume", "pxvolume"]].flat(),
);

/** For each name its field and its asset, if the names are such pairs. A few may be something else. */
export function pairsOf(names: string[]): (Pair | undefined)[] | undefined {
  if (names.length === 0) return undefined;
  const isPaired = (pairs: (Pair | undefined)[]): boolean => {
    const found = pairs.filter((pair) => pair !== undefined);
    const fields = new Set(found.map(([field]) => plainName(field)));
    const isOnlyVolume = fields.size === 1 && /volume/.test([...fields][0]);
    const isRepeated = new Set(found.map(([, asset]) => asset)).size < found.length && fields.size > 1;
    return 2 * found.length > names.length && !fields.isDisjointFrom(TELLING) && (isRepeated || isOnlyVolume);
  };
  return (
    stackedPairs(names) ??
    [true, false].map((isFieldFirst) => names.map((name) => split(name, isFieldFirst))).find(isPaired)
  );
}

import { InputError } from "../errors.ts";
import { grouped } from "../text.ts";

const GIB = 2 ** 30;

/** For one input option, over all of its files. */
export const LIMITS = {
  assets: 200_000,
  rows: 5_000_000,
  /** Both the cells that are read and those from each asset's first date to its last. */
  cells: 200_000_000,
  bytes: 16 * GIB,
  /** What is held whole: an Arrow file, or what a gzip or zip file unpacks to. */
  "unpacked bytes": 2 * GIB,
  "unpacked bytes of a workbook": GIB / 4,
  /** From the first cell of each sheet to its last. */
  "cells of a workbook": 20_000_000,
  "bytes in one Parquet page": GIB / 4,
};

/** Refuses an amount past its limit, before anything is allocated for it. */
export function checkLimit(location: string, what: keyof typeof LIMITS, amount: number, limit = LIMITS[what]): void {
  if (amount <= limit) return;
  throw new InputError(
    `${location} is past the limit of ${grouped(limit)} ${what}. ` +
      "Use fewer dates or assets, or save it as Parquet with the writer's default settings.",
  );
}

/** Real panels shrink by far less, so a large file that grows by more is taken for a bomb. */
const MOST_GROWTH = 200;

export function checkCells(location: string, packed: number, cells: number): void {
  checkLimit(location, "cells", cells, Math.min(LIMITS.cells, 2 ** 24 + MOST_GROWTH * packed));
}

export function checkUnpacked(location: string, packed: number, unpacked: number): void {
  checkLimit(location, "unpacked bytes", unpacked, Math.min(LIMITS["unpacked bytes"], GIB / 8 + MOST_GROWTH * packed));
}

// What each component does to a curve of levels, such as yields by maturity.

import { rowsOf } from "../../columns.ts";
import { categories } from "../draw/axes.ts";
import type { Content } from "../draw/markup.ts";
import { wideFigure } from "../draw/page.ts";
import { lineChart } from "../draw/plot.ts";
import { byFold, type Run } from "./run.ts";

const DAYS: Record<string, number> = { d: 1, w: 7, m: 30.4, y: 365 };
/** By the number of times that a component changes sign along the curve. */
const SHAPES = ["level", "slope", "curvature"];
const MOST_COMPONENTS = 6;

/** In days, from a name such as `3M`, `10 Yr`, `DGS1MO` or `DGS10`; NaN if it has no number. A bare number is years. */
function maturityOf(name: string): number {
  if (/^(o\/?n|overnight)$/i.test(name)) return 1;
  const [, count, unit = "y"] = /(\d+(?:\.\d+)?)(?:[ _-]?([dwmy]))?[a-z]*\D*$/i.exec(name) ?? [];
  return Number(count) * DAYS[unit.toLowerCase()];
}

/** By maturity. Names that give none keep their order, after those that do. */
export const inNaturalOrder = <Row extends { asset: string }>(rows: Row[]): Row[] =>
  rows.toSorted((a, b) => Math.sign((maturityOf(a.asset) || Infinity) - (maturityOf(b.asset) || Infinity)) || 0);

/** Moves under a tenth of the largest are no turn. */
function shapeOf(moves: number[]): string | undefined {
  const largest = Math.max(...moves.map(Math.abs));
  const signs = moves.filter((move) => Math.abs(move) > largest / 10).map(Math.sign);
  return SHAPES[signs.filter((sign, at) => at > 0 && sign !== signs[at - 1]).length];
}

export function curveFigure(run: Run): Content {
  const rows = inNaturalOrder(rowsOf<{ asset: string } & Record<string, number>>(run.tables.loadings));
  const isCurve = rows.every(({ asset }) => maturityOf(asset) > 0);
  const lines = [...byFold(run, "components", "variance")].flatMap(([component, variances]) => {
    const size = Math.sqrt(variances[variances.length - 1]);
    const values = rows.map((row) => (size * row[`loading_${component}`]) / row.multiplier);
    const shape = isCurve && shapeOf(values);
    return values.some(Number.isFinite) ? { name: shape ? `${component}: ${shape}` : `${component}`, values } : [];
  });
  const { folds, panel } = run.summary;
  return wideFigure(
    `Components along the curve on ${folds.last}`,
    `How each series moves, in the data's own units, when a component moves by its standard deviation for one ${panel.rowName}.`,
    lineChart({
      x: categories(
        rows.map(({ asset }) => asset),
        "",
      ),
      unit: "change, in the data's units",
      lines: lines.slice(0, MOST_COMPONENTS),
    }),
    "loadings",
  );
}

import { meanOf } from "../../columns.ts";
import { flagOf } from "../../job/schema.ts";
import type { Account } from "../../panel/account.ts";
import { decimals, whole } from "../draw/format.ts";
import { grid } from "../draw/grid.ts";
import { type Content, html } from "../draw/markup.ts";
import { figure, note, type Section } from "../draw/page.ts";
import { lineChart } from "../draw/plot.ts";
import { extremes } from "../series.ts";
import { byFold, type Run } from "./run.ts";

const COUNTS = {
  n_assets: "In the universe",
  n_low_coverage: "Too few values in the window",
  n_stale: "No recent value",
  n_flat: "Hardly varies",
  n_no_cap: "No market cap",
  n_under_size_floor: "Under the size floor",
};

/** What was left out, the options, and the files. */
export function accountFigures({ sources, omissions }: Account, options: object): Content[] {
  const omitted = grid(
    omissions,
    [
      ["Input", ({ option }) => option],
      ["What", ({ description }) => description],
      ["Such as", ({ examples }) => examples.join(", ")],
    ],
    "prose",
  );
  const files = grid(
    sources,
    [
      ["Input", ({ option }) => option],
      [
        "Where, how it was read, and its digest",
        ({ location, bytes, reading, digest }) =>
          html`${location} (${whole(bytes)} bytes)<br>${reading}<br><code>${digest}</code>`,
      ],
    ],
    "prose",
  );
  const flags = Object.entries(options).flatMap(([name, value]) => {
    const flag = ["panel", "predictions"].includes(name) ? name : flagOf(name);
    return value === undefined ? [] : [[flag, [value].flat().join(", ")]];
  });
  return [
    figure("Left out", "All that was in an input and took no part.", omitted || note("Nothing."), "wide"),
    figure("Files", "Equal digests mean equal content.", files),
    figure(
      "The job",
      "Every option, defaults included.",
      html`<div class="options">${flags.map(([flag, value]) => html`<p><code>${flag}</code> ${value}</p>`)}</div>`,
    ),
  ];
}

export function inputs(run: Run, account: Account): Section {
  const { job, folds } = run;
  const counts = Object.entries(COUNTS)
    .flatMap(([column, name]) => [...byFold(run, "folds", column).values()].map((values) => ({ name, values })))
    .filter(({ values }) => values.some((count) => count > 0));
  return {
    title: "What went in?",
    figures: [
      figure(
        "The universe through time",
        "The assets in each fold, and those with a value in its window that it left out.",
        folds.count > 1 && lineChart({ x: folds, unit: "assets", lines: counts }),
      ),
      figure(
        "Assets in a fold",
        "An asset that is left out counts under the first reason that applies.",
        grid(counts, [
          ["", ({ name }) => name],
          ["Fewest", ({ values }) => whole(extremes([values])[0])],
          ["Mean", ({ values }) => decimals(1)(meanOf(values))],
          ["Most", ({ values }) => whole(extremes([values])[1])],
          ["Last fold", ({ values }) => whole(values.at(-1))],
        ]),
      ),
      ...accountFigures(account, job),
    ],
  };
}

import { meanOf } from "../../columns.ts";
import { flagOf } from "../../job/schema.ts";
import type { Account } from "../../panel/account.ts";
import { counted, grouped } from "../../text.ts";
import { decimals, whole } from "../draw/format.ts";
import { grid } from "../draw/grid.ts";
import { type Content, html } from "../draw/markup.ts";
import { figure, type Section } from "../draw/page.ts";
import { lineChart } from "../draw/plot.ts";
import { extremes } from "../series.ts";
import { excludedAssets, omissionFigures, REASONS } from "./left-out.ts";
import { byFold, type Run } from "./run.ts";
import { modelTerms, termsFigure } from "./terms.ts";

/** What the reader left out, the files, and the options. */
export function accountFigures(account: Account, options: object): Content[] {
  const files = grid(
    account.sources,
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
    ...omissionFigures(account),
    figure("Files", "Equal digests mean equal content.", files),
    figure(
      "The job",
      "Every option, defaults included.",
      html`<div class="options">${flags.map(([flag, value]) => html`<p><code>${flag}</code> ${value}</p>`)}</div>`,
    ),
  ];
}

export function inputs(run: Run, account: Account): Section {
  const { job, folds, summary, tables } = run;
  const { no_values: _, ...reasons } = REASONS;
  const counts = Object.entries({ assets: "In the universe", ...reasons })
    .flatMap(([column, name]) => [...byFold(run, "folds", `n_${column}`).values()].map((values) => ({ name, values })))
    .filter(({ values }) => values.some((count) => count > 0));
  const { minAssets, maxAssets } = summary.folds;
  const unused = account.omissions.find(({ kind }) => kind === "unused_assets")?.count;
  return {
    title: "What went in?",
    findings: [
      `A fold has ${[...new Set([minAssets, maxAssets])].map(grouped).join(" to ")} of the panel's ${counted(summary.panel.assets, "asset")}.${unused ? ` No fold used ${grouped(unused)} of those in the file.` : ""}`,
    ],
    details: {
      label: "The universe, every asset that was left out, the files, the options and the terms",
      figures: [
        figure(
          "The universe through time",
          "The assets in each fold, and those with a value in its window that it left out.",
          folds.count > 1 && lineChart({ x: folds, unit: "assets", lines: counts }),
          "folds",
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
          "folds",
        ),
        ...excludedAssets(tables.exclusions, account, summary.panel.intraday),
        ...accountFigures(account, job),
        termsFigure(modelTerms(job, summary.panel.rowName)),
      ],
    },
  };
}

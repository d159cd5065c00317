import { type Command, Option } from "commander";
import type { BoundOptions, BoundRow } from "../shared/evaluate/proximate-bound.ts";
import { counts, list, numberFlag } from "./flag-parsers.ts";
import { fixed, grid, paragraph, printJson } from "./print.ts";

type Flags = Omit<BoundOptions, "threshold" | "sizes"> & {
  threshold?: number;
  sizes?: number[];
  json?: boolean;
  report?: string;
};

const ENOUGH = 0.95;

const overlaps = ({ method = "threshold" }: Pick<BoundOptions, "method">): boolean => method !== "threshold";

/** Without `--sizes` every size is scanned, and these are listed. */
const isRound = (size: number): boolean => size <= 6 || /^(1|15|2|3|4|5|6|8)0*$/.test(`${size}`);

/** What the bound is, what it says, and where it fails. */
function sentencesFor({ assets, threshold, method, gamma = 0, epsilon = 0 }: BoundOptions, rows: BoundRow[]): string[] {
  const valid = rows.filter(({ size }) => size > 1);
  const first = valid.find(({ bound }) => bound >= ENOUGH);
  const best = valid.reduce((a, b) => (b.bound > a.bound ? b : a), valid[0]);
  const verdict = first
    ? `The smallest of these sizes with a bound of ${ENOUGH} or more is ${first.size}.`
    : `No size reaches ${ENOUGH}.`;
  return [
    `A lower bound on the probability that the total generalized correlation (the sum of the squared ones) exceeds ${threshold}, with ${assets} assets.`,
    ...(best ? [`${verdict} The bound is highest at ${best.size}.`] : []),
    ...(overlaps({ method })
      ? [
          `Pelger and Xiong do not define the constants of this bound. It takes gamma as ${gamma} and epsilon as ${epsilon}, which may flatter it, so read it beside the observed frequency.`,
        ]
      : []),
    "The bound is asymptotic, in assets and rows, and fails at size 1. It falls again for large sizes, though the true probability does not.",
  ];
}

function describe({ simulate }: BoundOptions, listed: BoundRow[], sentences: string[]): string {
  const cells = listed.map(({ size, bound, observed, error }) => [
    `${size}`,
    fixed(bound, 6),
    ...(simulate ? [fixed(observed, 3), fixed(error, 3)] : []),
  ]);
  const table = grid([["Size", "Bound", ...(simulate ? ["Observed", "Standard error"] : [])], ...cells], 0);
  const [what, ...rest] = sentences.map((sentence) => paragraph(sentence));
  return [what, "", table, "", ...rest].join("\n");
}

export function addBound(program: Command): void {
  program
    .command("bound")
    .description("How likely proximate factors of each size are to be close to the true factors")
    .option("--assets <n>", "N, the number of assets", numberFlag(2, 20_000), 100)
    .option(
      "--strengths <list>",
      "Each factor's standard deviation over the noise's",
      (text) => list(text).map(numberFlag(1e-6, 1e6, "any")),
      [1],
    )
    .option(
      "--threshold <r>",
      "The total generalized correlation to exceed (default: 0.95 for each factor)",
      numberFlag(0, 100, "any"),
    )
    .option("--sizes <list>", "Assets in each proximate factor, such as 5,20,80 or 2-10 (default: all)", counts)
    .addOption(
      new Option("--method <name>", "The two that rotate let factors overlap").choices([
        "threshold",
        "rotate",
        "threshold-rotate",
      ]),
    )
    .option("--gamma <x>", "A constant of both bounds for overlapping factors (default: 0)", numberFlag(0, 1, "any"))
    .option("--epsilon <x>", "A constant of that for threshold-rotate (default: 0)", numberFlag(0, 100, "any"))
    .option(
      "--simulate <n>",
      "Also give the frequency observed in this many simulated panels (default: 200 if factors overlap)",
      numberFlag(1, 100_000),
    )
    .option("--rows <n>", "Rows of each simulated panel", numberFlag(3, 100_000), 500)
    .option("--seed <n>", "The same seed gives the same figures", numberFlag(0, 2 ** 32), 1)
    .option("--report <file>", "Also write a page with a chart, such as bound.html")
    .option("--json", "Print the result as JSON")
    .addHelpText("after", "\nExample:\n  factorfold bound --assets 100 --strengths 1 --threshold 0.95 --simulate 500")
    .action(async ({ json, report, ...flags }: Flags) => {
      const { proximateBound } = await import("../shared/evaluate/proximate-bound.ts");
      const writePage =
        report && (await (await import("../shared/results/page-writer.ts")).pageWriter(report, "Probability bound"));
      const count = flags.strengths.length;
      const sizes = flags.sizes ?? Array.from({ length: Math.floor(flags.assets / count) }, (_, i) => i + 1);
      const options: BoundOptions = {
        simulate: overlaps(flags) ? 200 : undefined,
        ...flags,
        sizes,
        threshold: flags.threshold ?? (95 * count) / 100,
      };
      const rows = proximateBound(options);
      const listed = flags.sizes ? rows : rows.filter(({ size }) => isRound(size));
      const sentences = sentencesFor(options, rows);
      if (writePage) {
        const { renderBound } = await import("../shared/report/render-bound.ts");
        await writePage(renderBound(options, listed, sentences));
      }
      if (json) printJson({ ...options, sizes: rows });
      else console.log(describe(options, listed, sentences));
    });
}

import * as z from "zod";

const text = (expected: string) => z.string(expected).min(1, expected);
const location = text("a path or an s3:// address");
const column = text("a column's name");
const date = z.iso.date("a date such as 2015-01-31");
const flag = z.boolean("true or false");
const choice = <const T extends readonly string[]>(...names: T) => z.enum(names, `one of ${names.join(", ")}`);

function whole(min: number, max: number, otherwise = "") {
  const expected = `a whole number from ${min} to ${max}${otherwise}`;
  return z.int(expected).min(min, expected).max(max, expected);
}

function between(min: number, max: number) {
  const expected = `a number from ${min} to ${max}`;
  return z.number(expected).min(min, expected).max(max, expected);
}

function percentage(expected: string) {
  return z.string(expected).regex(/^(?!0*\.?0*%)(100|\d{1,2}(\.\d+)?)%$/, expected);
}

function list<T extends z.ZodType>(item: T, max: number, example: string) {
  const expected = `a list of 1 to ${max} items, such as ${example}`;
  return z.array(item, expected).min(1, expected).max(max, expected);
}

const WINDOW = "a whole number from 3 to 1000000, or all";
const PERIODS = ["week", "month", "quarter", "year"] as const;
const STEP = `a whole number from 1 to 1000000, or one of ${PERIODS.join(", ")}`;
const SIZE = "a share such as 10% or a count such as 8";
const RANGE = "two dates such as 2020-01-01..2020-06-30; either may be left out";

const options = z.strictObject({
  panel: location.describe("The panel: a file, a folder, or an S3 object or prefix"),
  out: location.default("factorfold-out").describe("Where results go: a folder or s3://bucket/prefix"),
  values: choice("returns", "percent", "log", "gross", "prices", "levels")
    .default("returns")
    .describe("What the panel holds"),
  frequency: choice("week", "month")
    .optional()
    .describe("Compound the panel and its side files to rows of this length"),
  sheet: text("a sheet's name").optional().describe("The sheet of a workbook (default: the only one with data)"),
  dateColumn: column.optional().describe("The column of dates"),
  assetColumn: column.optional().describe("The column of asset ids in a long file"),
  valueColumn: column.optional().describe("The column of values in a long file"),
  dateFormat: text("a pattern such as DD/MM/YYYY")
    .optional()
    .describe("How dates are spelled, such as DD/MM/YYYY; or excel, stata or unix for numbers of days"),
  minRowCoverage: between(0, 1).default(0.5).describe("Drop rows thinner than this share of the fullest recent row"),
  from: date.optional().describe("The first date to use"),
  to: date.optional().describe("The last date to use"),
  riskFree: location.optional().describe("A risk-free rate, subtracted from every return"),
  riskFreeUnit: choice("decimal", "percent")
    .optional()
    .describe("The unit of that rate (default: what its values show)"),

  window: z
    .union([whole(3, 1_000_000, ", or all"), z.literal("all")], WINDOW)
    .default(504)
    .describe("Training rows; all makes one in-sample fold"),
  expanding: flag.default(false).describe("Start every window at the first row; --window is then the shortest"),
  firstFold: date.optional().describe("Make no fold before this date, as to score several windows on the same dates"),
  step: z
    .union([whole(1, 1_000_000, `, or one of ${PERIODS.join(", ")}`), z.enum(PERIODS)], STEP)
    .optional()
    .describe(
      "Rows between refits, or week, month, quarter or year (default: 1; window/24 for ipca; window/4 for autoencoder)",
    ),
  factors: whole(1, 100).default(5).describe("The most components that a fold can keep"),
  method: choice("pca", "rp-pca", "ipca", "autoencoder").default("pca").describe("The factor model"),
  gamma: between(-1, 1_000_000).default(10).describe("RP-PCA's weight on mean returns; -1 is PCA"),
  scale: choice("correlation", "covariance").default("correlation").describe("The matrix that is decomposed"),
  noise: choice("mp", "mp-robust", "none")
    .optional()
    .describe("The bound that a kept component must pass (default: mp-robust for pca, else none)"),
  minCoverage: between(0.01, 1).default(0.9).describe("The share of the window that an asset must have"),

  caps: location.optional().describe("Market caps by date and asset, at any frequency"),
  weighting: choice("cap", "value", "equal")
    .optional()
    .describe(
      "An asset counts by the square root of its cap (cap), by its cap (value), or as much as any other (default: cap, given caps)",
    ),
  sizeFloor: percentage("a percentile such as 20%").optional().describe("Drop assets under this percentile of caps"),
  breakpointAssets: location.optional().describe("The assets that set the size floor"),

  proximate: z
    .union([percentage(SIZE), whole(1, 1_000_000), z.string().regex(/^[1-9]\d{0,5}$/, SIZE)], SIZE)
    .default("10%")
    .describe("Assets in each proximate factor: a share or a count"),
  proximateTarget: between(0.01, 1)
    .optional()
    .describe("Use the fewest assets whose mean squared generalized correlation reaches this"),
  proximateMethod: choice("threshold", "rotate", "threshold-rotate", "lasso")
    .default("threshold")
    .describe("How loadings are made sparse"),
  proximateMarket: flag.default(false).describe("Make the first proximate factor the equal-weighted portfolio"),
  groups: location.optional().describe("A label for each asset, such as its sector"),
  reference: location.optional().describe("Returns of known factors to compare with"),

  characteristics: location.optional().describe("A long file of characteristics (default: made from past returns)"),
  characteristicsLag: whole(0, 3660)
    .optional()
    .describe("Calendar days until a characteristic is known (default: 0; needed for quarterly ones)"),
  seeds: whole(1, 100).default(10).describe("Networks trained in each fold"),
  hidden: list(whole(1, 512), 4, "32,16").default([32]).describe("The widths of the network's hidden layers"),

  signals: location.optional().describe("Your own signals, a column each, to test as they are and net of the factors"),
  signalsLag: whole(0, 3660)
    .optional()
    .describe("Calendar days until a signal is known (default: 0; needed for quarterly ones)"),
  costBps: between(0, 10_000).default(5).describe("The cost of trading, in basis points of the amount traded"),
  tradeLag: whole(0, 2520).default(1).describe("Rows from a signal to the close at which it is traded"),
  horizons: list(whole(1, 2520), 12, "1,5,21")
    .default([1, 5, 21])
    .describe("Rows of each forward return, and between a strategy's trades"),

  riskFactors: whole(1, 200)
    .optional()
    .describe("The most factors of the risk table (default: 25, or fewer on a narrow panel)"),
  riskHalfLife: between(1, 1_000_000)
    .optional()
    .describe("In rows, of its volatilities (default: 42 days, 12 months, or likewise)"),
  riskCorrelationHalfLife: between(1, 1_000_000)
    .optional()
    .describe("In rows, of its correlations (default: 6 times that)"),

  driftLag: whole(1, 2520).default(63).describe("Rows back to the fold that stability is measured against"),
  tables: list(text("a table's name"), 100, "factors,ic")
    .optional()
    .describe("What to write; +residuals adds to the default (default: all but predictions, residuals and risk)"),
  report: flag.optional().describe("Write report.html (default: yes, unless tables is given without report)"),

  workers: whole(1, 1024).optional().describe("Local threads (default: all cores)"),
  foldsPerTask: whole(1, 1_000_000).optional().describe("Consecutive folds in one task (default: automatic)"),
  recompute: z
    .string(RANGE)
    .refine((range) => range.split("..").length === 2, RANGE)
    .refine((range) => range.split("..").every((end) => end === "" || date.safeParse(end).success), RANGE)
    .optional()
    .describe("Fit the folds dated FROM..TO again, even if they are stored"),
  maxAge: z
    .union([whole(0, 100_000, ", or auto"), z.literal("auto")], "a whole number of days, or auto")
    .optional()
    .describe("Mark the run stale if the last row is more days old than this; auto is 5 for a daily panel"),
  keepRuns: whole(1, 1_000_000).optional().describe("After publishing, prune all but this many runs"),
});

/** The options that a comparison takes lists of. */
export const COMPARED_OPTIONS = ["method", "window", "gamma", "scale", "factors", "proximate"] as const;

const listOf = <T extends z.ZodType>(option: z.ZodDefault<T>) => list(option.unwrap(), 200, "two values").optional();

/** The one definition of a job: flags, job files, the library, the CDK construct and the state machine all use it. */
export const jobSchema = options.extend({
  compare: z
    .strictObject({
      method: listOf(options.shape.method),
      window: listOf(options.shape.window),
      gamma: listOf(options.shape.gamma),
      scale: listOf(options.shape.scale),
      factors: listOf(options.shape.factors),
      proximate: listOf(options.shape.proximate),
      by: text("left-out, sharpe, or a strategy such as reversal:5").default("left-out"),
    })
    .optional()
    .describe("Makes the job a comparison of every combination of these values"),
});

/** A job as a user writes it. */
export type JobInput = z.input<typeof jobSchema>;

export type OptionName = keyof JobInput;

/** A checked job with every default filled in. */
export type Job = z.output<typeof jobSchema> &
  Required<Pick<z.output<typeof jobSchema>, "step" | "noise" | "weighting" | "tables" | "report">> & {
    /** Of a comparison: the options as the user gave them, which each of its jobs starts from. */
    asked?: JobInput;
    /** The columns of the file of signals. The plan sets them. */
    signalColumns?: string[];
    /** Set by `factorfold ic`, which fits no model and tests the signals of a file. */
    given?: {
      /** The file, and the options as the user gave them. */
      options: { predictions: string; horizons: number[] };
      /** Whether the panel holds forward returns already. */
      isAligned: boolean;
    };
  };

/** `minCoverage` is `--min-coverage`. */
export function flagOf(option: string): string {
  return `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** The options that name files to read. */
export const INPUT_OPTIONS = [
  "panel",
  "riskFree",
  "caps",
  "breakpointAssets",
  "groups",
  "reference",
  "characteristics",
  "signals",
] as const satisfies OptionName[];

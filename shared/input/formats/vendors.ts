// What is known of how vendors and their tools write files. Column names are here as `plainName` gives them.

const set = (words: string): Set<string> => new Set(words.split(" "));

/** Cells that say why there is no value: Bloomberg's, Datastream's, and the special missing values of SAS and Stata. */
export const ERROR_CELL = /^(#N\/A\b(?! Requesting).*|#NA|#ERROR|\$\$ER:.*|n\.a\.?|--|\.[a-z_])$/i;

/** What Datastream calls the column of a request that failed. */
export const FAILED_COLUMN = "#ERROR";

/** The first cells of header lines that describe the assets, and do not name them. */
export const NOTE_LINES = set(
  "code codes currency ccy unit units frequency source datatype mnemonic isin description factors scale exchange start end",
);

/** The first cells of header lines that name the assets. */
export const NAME_LINES = set("name ticker symbol asset");

/** FRED-MD's line of transformations, and the entries that leave a series as it is. */
export const TRANSFORM_LINES = set("transform transformation transformations tcode tcodes");
export const AS_IT_IS = /^(|1(\.0*)?|lin|level|levels|none)$/i;

/** CRSP gives the midpoint of the quotes as a negative price, and 0 where there is none. */
export const QUOTED_PRICES = set("prc dlyprc mthprc altprc");

/** CRSP's returns on delisting, which its older layout keeps apart; by the column that they belong to. */
export const delistingColumns = (values: string): string[] => (values === "retx" ? ["dlretx"] : ["dlret"]);

/** The first columns of a file of bars without a header, as exchanges publish them. */
export const BAR_ORDER = ["date", "open", "high", "low", "close"];

/** The end of the name of a file for one asset and period: an interval, a period, or both, as in `BTCUSDT-1d-2024-01`. */
export const PERIOD_SUFFIX =
  /(?<interval>[-_ ](\d+(s|m|min|h|d|w|mo)|daily|weekly|monthly))?([-_ ](19|20)\d\d(-?Q[1-4]|([-_]?[01]\d([-_]?[0-3]\d)?)?)){0,2}$/i;

/** The days from 1970 to the day that each program counts from. SAS counts as Stata does, and R as Unix. */
export const DAY_ZERO = { excel: -25_569, stata: -3653, unix: 0 };

/** How many digits a Unix time has in each unit, and how many of that unit make a millisecond. */
export const EPOCH_UNITS: [digits: number, perMillisecond: number][] = [
  [10, 1e-3],
  [13, 1],
  [16, 1e3],
  [19, 1e6],
];

/** `Adj. Close` and `adj_close` are one name. So are `Return` and `Return (%)`. */
export const plainName = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Usual names in order of preference. Those in one string are equally good, so that two of them are ambiguous. */
const tiers = (...lists: string[]): string[][] => lists.map((list) => list.split(" "));

export const DATE_NAMES = tiers(
  "date datetime timestamp tradedate tradingdate pricedate datadate caldt dlycaldt mthcaldt asof asofdate dates datum sasdate opentime",
  "time ts dt ds day month quarter year period yyyymm yyyymmdd eom",
).flat();

export const ASSET_NAMES = tiers(
  // CRSP's tickers change and are used again.
  "permno",
  "asset assetid symbol ticker gvkey secid securityid security stockid instrument isin cusip sedol figi",
);

/** These are tickers too, or say less. They count only if they hold text, or stand beside a usual value column. */
export const LOOSE_ASSET_NAMES = tiers("id sid tic ric code stock firm entity permco", "name company variable factor");

const RETURNS = "ret return returns dlyret mthret totalreturn dailyreturn monthlyreturn simplereturn excessreturn";

export const VALUE_NAMES = {
  returns: tiers(RETURNS, "retx", "value"),
  gross: tiers("grossreturn grossret", RETURNS, "value"),
  percent: tiers(`${RETURNS} retpct returnpct pctreturn`, "retx", "value"),
  log: tiers("logret logreturn logreturns", RETURNS, "value"),
  prices: tiers(
    "adjclose adjustedclose closeadj adjusted adjprice adjustedprice adjprc totreturnindexgrossdvds totalreturnindex",
    "close closeprice closelast price prices prc dlyprc mthprc last lastprice pxlast",
    "value",
  ),
  levels: tiers("level yield rate spread iv impliedvolatility", "value", "close last pxlast"),
  caps: tiers("cap caps marketcap mktcap mcap me dlycap mthcap marketvalue size", "value"),
  rate: tiers("rf", `${RETURNS} rate`, "value"),
};

/** Columns beside an unadjusted price that show its splits, by what they hold. */
export const SPLIT_NAMES = {
  /** The row's return, in any unit. */
  change: tiers(`${RETURNS} pctchg pctchange chgpct changepct percentchange changepercent`, "change chg"),
  /** New shares for each old one, on the day of a split; else 0 or 1. */
  ratio: tiers("split splits splitfactor splitratio splitcoefficient stocksplits"),
  /** Running factors that a price is multiplied or divided by. */
  multiplier: tiers("adjfactor adjustmentfactor adjustfactor"),
  divisor: tiers("cfacpr dlycumfacpr mthcumfacpr ajexdi ajexm"),
};

/** Columns that describe one asset's bar, so that a file made of them is not a wide panel of assets called Open and High. */
export const BAR_NAMES = new Set([
  ..."open high low volume vol vwap dividends stocksplits capitalgains adjopen adjhigh adjlow adjvolume".split(" "),
  ..."pxopen pxhigh pxlow pxvolume pxbid pxask".split(" "),
  // Size, value and RF are as likely to be factors, side by side.
  ...Object.values(VALUE_NAMES)
    .flat(2)
    .filter((name) => !["size", "value", "rf", "level", "yield", "spread", "iv"].includes(name)),
]);

/** Fields that may stand beside a ticker, in one name or on the line under it. */
export const FIELD_NAMES = new Set([...BAR_NAMES, ...Object.values(SPLIT_NAMES).flat(2), "yield", "bid", "ask"]);

export const WEIGHT_NAMES = tiers("weight weights wgt w", "position holding allocation", "value");

export const GROUP_NAMES = tiers("group", "sector industry gicssector label category");

/** What pandas and R call the row counter or an unnamed index. */
export const isUnnamed = (name: string): boolean =>
  /^(|index|level_0|Unnamed: \d+|__index_level_\d+__|\.\.\.1)$/.test(name);

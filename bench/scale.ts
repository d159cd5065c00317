import { tool } from "../scripts/conda.ts";
import { execute, factorfold, inTurn, memory, remove, resave, runOf, seconds, show } from "./measure.ts";

export const MARKETS = {
  "5,000 assets by 6,300 rows": "--rows 6300 --assets 5000",
  "Long: 25,000 assets, 4,000 alive": "--rows 6300 --assets 4000 --churn 0.21 --long",
};

/** All default tables and the report, once each. */
export function scale(): void {
  const markets = {
    "500 by 2,520": "--rows 2520 --assets 500",
    "500 by 25,200": "--rows 25200 --assets 500",
    "500 by 75,600": "--rows 75600 --assets 500",
    "500 by 2,520, long": "--rows 2520 --assets 500 --long",
    "500 by 25,200, long": "--rows 25200 --assets 500 --long",
    "100 by 5,040": "--rows 5040 --assets 100",
    "100 by 50,400": "--rows 50400 --assets 100",
    ...MARKETS,
  };
  const rows = Object.entries(markets).map(([name, options]) => {
    execute(factorfold(`simulate market.parquet --factors 12 --force ${options}`));
    const [timing] = inTurn([runOf("market.parquet --json")], 1);
    remove("out");
    const { panel, folds } = JSON.parse(timing.stdout).summary;
    return [name, `${panel.assets}`, `${folds.count}`, seconds(timing), memory(timing)];
  });
  show("Scale", ["Panel", "Assets", "Folds", "Time", "Peak"], rows);
}

/** A long file of 50 signals, as pandas saves it. */
export function signals(): void {
  execute(factorfold("simulate market.parquet --factors 12 --force --rows 2520 --assets 500"));
  const program = `import numpy, pandas
panel = pandas.read_parquet("market.parquet").set_index("date")
keys = pandas.MultiIndex.from_product([panel.index, panel.columns], names=["date", "asset"])
values = numpy.random.default_rng(0).normal(size=(len(keys), 50))
pandas.DataFrame(values, keys).add_prefix("s").reset_index().to_parquet("signals.parquet")`;
  execute({ command: [tool("python", "python"), "-c", program] });
  const [timing] = inTurn([runOf("market.parquet --signals signals.parquet")], 3);
  show("50 signals on 2,520 by 500", ["Time", "Peak"], [[seconds(timing), memory(timing)]]);
}

/** `plan` is a whole process that reads, checks and names a panel, and fits nothing. */
export function readers(): void {
  const files = ["long", "wide"].flatMap((layout) =>
    ["csv", "parquet", "arrow"].map((format) => {
      execute(factorfold(`simulate ${layout}.${format} --rows 2600 --assets 500${layout === "long" ? " --long" : ""}`));
      return `${layout}.${format}`;
    }),
  );
  // Our own files spell out every date and asset. pyarrow, as pandas calls it, puts them in dictionaries.
  resave("long.parquet", "long-pyarrow.parquet");
  const rows = [...files, "long-pyarrow.parquet"].map((file) => {
    const [timing] = inTurn([factorfold(`plan ${file}`)]);
    return [file, seconds(timing), memory(timing)];
  });
  show("Reading 1.3 million values", ["File", "Time", "Peak"], rows);
}

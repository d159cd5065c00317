import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { tableFromIPC } from "apache-arrow";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { inputsFromArrow } from "../../shared/input/load-inputs.ts";
import { startFakeS3 } from "../support/fake-s3.ts";
import { trafficOf } from "../support/s3-request.ts";
import { expectRefusal, FIXTURES, INPUTS, load, near, omitted, plain, read } from "./helpers.ts";

const { cases } = JSON.parse(readFileSync(join(INPUTS, "cases.json"), "utf8"));
const clean = await read(join(INPUTS, "clean.csv"));

afterEach(() => vi.unstubAllEnvs());

/** These two are sound panels, on which the planner finds no fold to fit. */
const PLANNERS = ["too-short.csv", "one-asset.csv"];

function run(command) {
  const [name, flag, value] = command.split(" ");
  return load(join(INPUTS, name), flag ? { [flag.slice(2)]: flag === "--caps" ? join(INPUTS, value) : value } : {});
}

describe("files as people have them", () => {
  test.each(cases.filter(({ file }) => !PLANNERS.includes(file)))("$file $options: $why", async (one) => {
    const loading = run(`${one.file} ${one.options}`);
    if (one.expect === "refused") return expectRefusal(loading, ...one.mentions);
    // A constant asset stays in the panel, as dropping it would look ahead; no fold's universe takes it.
    const { FLAT: _, ...found } = plain((await loading).panel);
    const { dates, ...columns } = one.reference ? plain((await run(one.reference)).panel) : clean;
    const expected = Object.entries(columns).map(([asset, values]) => [asset, near(values)]);
    expect(found).toEqual({ dates, ...Object.fromEntries(expected) });
  });

  test("a short or narrow panel is read", async () => {
    expect((await run(PLANNERS[0])).panel.times).toHaveLength(20);
    expect((await run(PLANNERS[1])).panel.assets).toEqual(["AAA"]);
  });

  test("all that is left out is counted", async () => {
    expect(omitted(await run("clean.csv"))).toEqual({});
    expect(omitted(await run("empty-and-constant.csv"))).toEqual({
      empty_rows: 1,
      empty_assets: 1,
      constant_assets: 1,
    });
    expect(omitted(await run("library-style.csv --values percent"))).toMatchObject({
      further_tables: 1,
      text_lines: 5,
    });
    expect(omitted(await run("repeated-row.csv"))).toEqual({ repeated_values: 1 });
    expect(omitted(await run("vendor-codes.csv"))).toMatchObject({ missing_codes: 2, unused_columns: 1 });
  });

  test("the source says what was read, and how", async () => {
    const location = join(INPUTS, "vendor-codes.csv");
    const bytes = readFileSync(location);
    const digest = `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
    const reading = 'long CSV; dates in "DATE", assets in "TICKER", values in "RET"';
    const source = { option: "panel", location, files: 1, bytes: bytes.length, digest, reading };
    expect((await load(location)).account.sources).toEqual([source]);
  });
});

describe("files from pandas, polars, DuckDB and pyarrow", () => {
  test.each(readdirSync(join(FIXTURES, "same")))("%s", async (name) => {
    // JSON keeps every digit, but not the sign of a zero, which a decimal cannot hold.
    expect(JSON.stringify(await read(join(FIXTURES, "same", name)))).toBe(JSON.stringify(clean));
  });

  test.each(["gaps.parquet", "gaps.feather"])("%s: nulls and NaN are alike, and integer ids exact", async (name) => {
    expect(await read(join(FIXTURES, "other", name))).toEqual({
      dates: ["2021-03-01", "2021-03-02", "2021-03-03", "2021-03-04"],
      "10001": [0.125, NaN, NaN, 0.0625],
      "9007199254740993": [NaN, -0.0625, 0.03125, NaN],
    });
  });

  test("an hour that the clocks showed twice is refused", () =>
    expectRefusal(load(join(FIXTURES, "other/clocks-go-back.parquet")), "2021-11-07T01:30:00", "UTC"));

  test("a table in memory reads like its file, and is left as it was", async () => {
    const path = join(INPUTS, "pandas-lz4.feather");
    const expected = await read(path, { values: "log" });
    const table = tableFromIPC(readFileSync(path));
    const inputs = await inputsFromArrow(table, { values: "log", minRowCoverage: 0.5 });
    expect(plain(inputs.panel)).toEqual(expected);
    expect([...table.getChild("AAA")]).toEqual(clean.AAA);
  });
});

test("a prefix in S3 reads like a folder, with one request for each file", async () => {
  const s3 = await startFakeS3();
  vi.stubEnv("AWS_ENDPOINT_URL", s3.url);
  onTestFinished(() => s3.close());
  for (const key of [3, 4, 5].map((month) => `month=${month}/part-0.parquet`)) {
    s3.put(`bucket/panel/${key}`, readFileSync(join(INPUTS, "partitioned", key)));
  }
  const { panel, account } = await load("s3://bucket/panel");
  expect(plain(panel)).toEqual(clean);
  expect(trafficOf(s3.requests).requests.GetObject).toBe(3);
  expect(account.sources[0].digest).toBe((await load(join(INPUTS, "partitioned"))).account.sources[0].digest);
});

describe.each(["Pacific/Kiritimati", "America/Los_Angeles"])("on a machine in %s", (zone) => {
  test.each(["us-dates.csv", "offsets.csv", "midnight-in-tokyo.parquet", "pandas-lz4.feather"])("%s", async (name) => {
    vi.stubEnv("TZ", zone);
    expect(new Date(0).getTimezoneOffset()).not.toBe(0);
    expect(await read(join(INPUTS, name), { from: "2021-03-01", to: "2021-05-21" })).toEqual(clean);
  });
});

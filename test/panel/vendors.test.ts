// Each case writes one seeded panel as some vendor would, and expects to read it back.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { InputError } from "../../shared/errors.ts";
import { DAY } from "../../shared/panel/panel.ts";
import { market } from "../support/runs.ts";
import { csv, day, expectRefusal, FIXTURES, file, folder, load, near, read } from "./helpers.ts";

const NAMES = ["AA", "BRK.B", "LOW"];
const PRICES = { values: "prices" };
const weekdays = Array.from({ length: 56 }, (_, at) => day(at)).filter((date) => new Date(date).getUTCDay() % 6);
const table = (rows) => `${rows.map((cells) => cells.join()).join("\n")}\n`;
const daysOf = (date) => Date.parse(date) / DAY;

function pricesOf(seed) {
  const level = [40, 300, 90];
  return market({ rows: weekdays.length, assets: 3, seed }).map((returns) =>
    returns.map((value, i) => {
      level[i] *= 1 + value;
      return Number(level[i].toFixed(3));
    }),
  );
}

/** `cellsOf` gives the columns of one price. */
const wide = (prices, header, cellsOf = (price) => [price], dateOf = (date) => [date]) =>
  table([
    ...header,
    ...prices.map((values, row) => [...dateOf(weekdays[row]), ...values.flatMap((price, i) => cellsOf(price, row, i))]),
  ]);
const long = (prices, header, cellsOf) =>
  table([header, ...prices.flatMap((values, row) => values.map((price, i) => cellsOf(price, row, i)))]);
const each = (cellsOf) => NAMES.flatMap(cellsOf);
const bar = (price) => [price, price * 1.01, price * 0.99, price, 1e6];

/** `pathOf` and `lineOf` take an asset's name, and a date. */
function filesByMonth(prices, pathOf, header, lineOf) {
  const files = {};
  prices.forEach((values, row) => {
    for (const [i, name] of NAMES.entries()) {
      const path = pathOf(name, weekdays[row].slice(0, 7));
      files[path] = `${files[path] ?? header}${lineOf(weekdays[row], values[i])}\n`;
    }
  });
  return files;
}

/** Sheets by name, each as rows. Text is inline, and the style of a date is number format 14. */
function workbook(sheets) {
  const cellXml = (cell, place) =>
    typeof cell === "number"
      ? `<c r="${place}"><v>${cell}</v></c>`
      : /^\d{4}-/.test(cell)
        ? `<c r="${place}" s="1"><v>${daysOf(cell) + 25569}</v></c>`
        : cell.startsWith("#")
          ? `<c r="${place}" t="e"><v>${cell}</v></c>`
          : `<c r="${place}" t="inlineStr"><is><t>${cell}</t></is></c>`;
  const rowXml = (cells, row) =>
    `<row r="${row + 1}">${cells.map((cell, at) => cellXml(cell, "ABCDEFGH"[at] + (row + 1))).join("")}</row>`;
  const names = Object.keys(sheets);
  const type = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const parts = {
    "xl/workbook.xml": `<workbook><sheets>${names.map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at}"/>`).join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${names.map((_, at) => `<Relationship Id="r${at}" Type="${type}/worksheet" Target="worksheets/${at}.xml"/>`).join("")}<Relationship Id="s" Type="${type}/styles" Target="styles.xml"/></Relationships>`,
    "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
    ...Object.fromEntries(
      names.map((name, at) => [
        `xl/worksheets/${at}.xml`,
        `<worksheet><sheetData>${sheets[name].map?.(rowXml).join("") ?? sheets[name]}</sheetData></worksheet>`,
      ]),
    ),
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, Buffer.from(xml)])));
}
const sheetOf = (prices) => [["Date", ...NAMES], ...prices.map((values, row) => [weekdays[row], ...values])];

const epochOf = (date, at = daysOf(date) % 4) => BigInt(Date.parse(date) / 1000) * 1000n ** BigInt(at);

/** Each gives a file's content, or a folder's files. */
const SPELLINGS = {
  "a date column for each asset, under any name": (p) =>
    wide(
      p,
      [each((name, i) => [["Date", "when", "Date.2"][i], name])],
      (price, row) => [weekdays[row], price],
      () => [],
    ),
  "blocks with the ticker over the field": (p) =>
    wide(
      p,
      [
        each((name) => ["", name, "", ""])
          .slice(0, -1)
          .map((_cell, at, all) => all[at + 1] ?? ""),
        each(() => ["Dates", "PX_VOLUME", "PX_LAST", ""]),
      ],
      (price, row) => [weekdays[row], 5e5, price, ""],
      () => [],
    ),
  "merged tickers over their fields": (p) =>
    wide(
      p,
      [
        ["", ...each((name) => [name, ""])],
        ["Dates", ...each(() => ["PX_LAST", "PX_VOLUME"])],
      ],
      (price) => [price, 5e5],
    ),
  "fields over tickers, on two lines": (p) =>
    wide(
      p,
      [
        ["", ...each(() => ["Volume", "Close"])],
        ["Date", ...each((name) => [name, name])],
      ],
      (price) => [5e5, price],
    ),
  "a line of units under the names": (p) =>
    wide(p, [
      ["Date", ...NAMES],
      ["", "USD", "USD", "EUR"],
    ]),
  "lines of numeric codes and of currencies": (p) =>
    wide(p, [
      ["Name", ...NAMES],
      ["Code", 902, 903, 904],
      ["CURRENCY", "U$", "E", "Y"],
    ]),
  "a line of transformations that change nothing": (p) =>
    wide(p, [
      ["sasdate", ...NAMES],
      ["factors", 0, 1, 0],
      ["transform", 1, 1, 1],
    ]),
  "ticker.field": (p) =>
    wide(
      p,
      [
        [
          "Index",
          ...each((name) => ["Open", "High", "Low", "Close", "Volume"].map((field) => `${name}.${field}`)),
        ].with(0, ""),
      ],
      bar,
    ),
  "field ticker": (p) =>
    wide(p, [["date", ...each((name) => [`close ${name}`, `adj close ${name}`])]], (price, row) => [
      price + row,
      price,
    ]),
  "ticker (field)": (p) =>
    wide(p, [["date", ...each((name) => [`${name} (Volume)`, `${name} (Close)`])]], (price) => [7, price]),
  "Stata's days": (p) => wide(p, [["date", ...NAMES]], undefined, (date) => [daysOf(date) + 3653]),
  "R's days": (p) => wide(p, [["date", ...NAMES]], undefined, (date) => [daysOf(date)]),
  "Excel's days": (p) => wide(p, [["Date", ...NAMES]], undefined, (date) => [`${daysOf(date) + 25569}.0`]),
  "day, month and year": (p) =>
    wide(p, [["Day", "Month", "Year", ...NAMES]], undefined, (date) => date.split("-").map(Number).reverse()),
  "a date and a time": (p) =>
    long(p, ["<TICKER>", "<DATE>", "<TIME>", "<CLOSE>"], (price, row, i) => [
      NAMES[i],
      weekdays[row].replaceAll("-", ""),
      "000000",
      price,
    ]),
  "each bar stamped at its last trade": (p) =>
    long(p, ["time", "symbol", "close"], (price, row, i) => [`${weekdays[row]} 15:${10 + row}:0${i}`, NAMES[i], price]),
  "negative quotes": (p) =>
    long(p, ["date", "ticker", "PRC"], (price, row, i) => [weekdays[row], NAMES[i], row % 3 ? price : -price]),
  "monthly files without a header, in mixed epochs": (p) =>
    filesByMonth(
      p,
      (name, month) => `${name}-1d-${month}.csv`,
      "",
      (date, price) => [epochOf(date), ...bar(price), 3],
    ),
  "files named by asset and month": (p) =>
    filesByMonth(
      p,
      (name, month) => `${name}_${month.replace("-", "")}.csv`,
      "date,close\n",
      (date, price) => [date, price],
    ),
  "a folder for each asset": (p) =>
    filesByMonth(
      p,
      (name, month) => `${name}/${month}.csv`,
      "date,close\n",
      (date, price) => [date, price],
    ),
  "a workbook with notes": (p) => workbook({ Notes: [["Prices, in dollars"]], Data: [["Closes"], [], ...sheetOf(p)] }),
};

const saved = (content) =>
  typeof content === "string" || content instanceof Uint8Array ? file(content) : folder(content);

test.each(Object.entries(SPELLINGS))("%s", (_, write) =>
  fc.assert(
    fc.property(fc.nat(1e6).map(pricesOf), async (prices) => {
      expect(await read(saved(write(prices)), PRICES)).toEqual(
        await read(file(wide(prices, [["date", ...NAMES]])), PRICES),
      );
    }),
    { seed: 3, numRuns: 4 },
  ),
);

const prices = pricesOf(1);

test("damaged files give a panel or our error", async () => {
  const samples = Object.values(SPELLINGS)
    .map((write) => write(prices))
    .filter((content) => content.length)
    .map((content) => Buffer.from(content));
  const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...Buffer.from('\0\n",;:-#/1a \xff'))), {
    minLength: 1,
    maxLength: 5,
  });
  const errors = [];
  await fc.assert(
    fc.property(
      fc.noBias(fc.constantFrom(...samples)),
      edits,
      fc.constantFrom(150, Infinity),
      async (sound, changes, reach) => {
        const bytes = Buffer.from(sound);
        for (const [at, byte] of changes) bytes[at % Math.min(reach, bytes.length)] = byte;
        await load(file(bytes), PRICES).catch((error) => errors.push(error));
      },
    ),
    { seed: 4, numRuns: 1500 },
  );
  expect(errors.length).toBeGreaterThan(300);
  expect(
    errors.filter(
      (error) =>
        !(error instanceof InputError) || (error.cause instanceof TypeError && /properties of/.test(error.message)),
    ),
  ).toEqual([]);
});

test.each([
  [
    "a transformation",
    wide(prices, [
      ["sasdate", ...NAMES],
      ["Transform:", 1, 5, 1],
    ]),
    ['transformation of "BRK.B"'],
  ],
  ["volumes alone", wide(prices, [["date", ...each((name) => `Volume_${name}`)]]), ["no column of numbers"]],
  ["a mistyped first date", wide(prices, [["date", ...NAMES]]).replace("2021-03-01", "2021-03-O1"), ["2021-03-O1"]],
  [
    "a unit in a column's cells",
    wide(prices, [["date", ...NAMES]], (price, _, i) => [i ? price : `${price.toFixed(2)} USD`]),
    ["USD", '"AA"'],
  ],
  [
    "a request that had not finished",
    wide(prices, [["date", ...NAMES]], (price, row) => [row === 9 ? "#N/A Requesting Data..." : price]),
    ["Requesting"],
  ],
  ["two sheets of data", workbook({ A: sheetOf(prices), B: sheetOf(prices) }), ['"A", "B"', "--sheet"]],
  [
    "a cell in a sheet's last corner",
    workbook({ A: '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>' }),
    ["limit of 20,000,000 cells"],
  ],
])("%s is refused", (_, content, mentions) => expectRefusal(load(file(content), PRICES), ...mentions));

test("vendors' error cells are gaps, in a workbook too, whose sheet can be named", async () => {
  const cells = ["#N/A Field Not Applicable", '"$$ER: 2381,NO DATA AVAILABLE"', "#N/A", ".a"];
  const withGaps = (gapOf) => prices.map((values, row) => (row % 9 === 4 ? values.with(1, gapOf(row)) : values));
  const want = await read(
    file(
      wide(
        withGaps(() => ""),
        [["date", ...NAMES]],
      ),
    ),
    PRICES,
  );
  expect(
    await read(
      file(
        wide(
          withGaps((row) => cells[row % 4]),
          [["date", ...NAMES]],
        ),
      ),
      PRICES,
    ),
  ).toEqual(want);
  const book = file(workbook({ A: sheetOf(prices), Gaps: sheetOf(withGaps(() => "#N/A")) }));
  expect(await read(book, { ...PRICES, sheet: "gaps" })).toEqual(want);
  await expectRefusal(load(book, { ...PRICES, sheet: "C" }), 'no sheet "C"', '"A", "Gaps"');
});

test("assets with their own dates may end on different lines", async () => {
  const lines = [
    "Date,A,Date,B,Date,C",
    `${day(1)},0.01,${day(0)},0.02,${day(1)},0.03`,
    `${day(2)},0.04,${day(1)},0.05,${day(2)},0.07`,
    `,,${day(2)},0.06`,
  ];
  expect(await read(csv(...lines), { minRowCoverage: 0 })).toEqual({
    dates: [0, 1, 2].map(day),
    A: [NaN, 0.01, 0.04],
    B: [0.02, 0.05, 0.06],
    C: [NaN, 0.03, 0.07],
  });
});

test("portfolios called high and low, and futures for different months, keep their names", async () => {
  const legs = ["Small_Low", "Small_High", "Big_Low", "Big_High"];
  expect(Object.keys(await read(csv(`date,${legs}`, `${day(0)},0.01,0.02,0.03,0.04`))).slice(1)).toEqual(
    legs.toSorted(),
  );
  const contract = `date,close\n${day(0)},60\n${day(1)},61\n${day(2)},62\n`;
  expect(Object.keys(await read(folder({ "CL-2021-06.csv": contract, "CL-2021-09.csv": contract }), PRICES))).toEqual([
    "dates",
    "CL-2021-06",
    "CL-2021-09",
  ]);
});

describe("a return on delisting counts", () => {
  const lines = [
    "1,2021-01-29,A,10,C,",
    "1,2021-02-26,A,11,0.1,",
    "1,2021-03-31,B,-12.1,0.1,-0.5",
    "2,2021-01-29,B,20,C,",
    "2,2021-02-26,B,30,0.5,-55",
    "2,2021-03-31,,,-66,-0.2",
  ];
  test.each([
    ["RET", "returns"],
    ["RET", "prices"],
    ["SHROUT", "prices"],
  ])("beside %s, as %s", async (beside, values) => {
    const found = await read(csv(`PERMNO,date,TICKER,PRC,${beside},DLRET`, ...lines), { values });
    expect([found[1], found[2]]).toEqual([near([0.1, -0.45]), near([0.5, -0.2])]);
  });
});

test.each([
  ["2021m3", "2021-03-31"],
  ["2021q2", "2021-06-30"],
  ["Q2 2021", "2021-06-30"],
  ["05mar2021", "2021-03-05"],
  ["2021-03-01/2021-03-07", "2021-03-07"],
  ["951868800", "2000-03-01"],
])("the date %s is %s", async (written, date) => {
  expect((await read(csv("date,A", `${written},0.01`))).dates).toEqual([date]);
});

test.each([
  ["quarter.parquet", ["2021-03-31", "2021-06-30"]],
  ["week.parquet", ["2021-03-05", "2021-03-12"]],
  ["day.feather", ["2021-03-01", "2021-03-02"]],
])("pandas' periods in %s end on their last days", async (name, dates) => {
  expect((await read(file(readFileSync(join(FIXTURES, "periods", name))))).dates).toEqual(dates);
});

test("gross returns are refused as anything else", async () => {
  const returns = market({ rows: 40, assets: 3 });
  const path = file(wide(returns, [["date", ...NAMES]], (value) => [1 + value]));
  for (const values of ["returns", "percent", "prices"]) await expectRefusal(load(path, { values }), "--values gross");
  expect((await read(path, { values: "gross" })).AA).toEqual(near(returns.map(([value]) => value)));
});

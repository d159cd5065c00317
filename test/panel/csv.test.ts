import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { readFields } from "../../shared/input/load-inputs.ts";
import { csv, day, expectRefusal, file, folder, load, omitted, plain, read } from "./helpers.ts";

const PANEL = { dates: ["2021-03-15", "2021-03-16"], A: [0.01, -0.025], B: [0.03, 0.04] };

describe("spellings of one panel", () => {
  test.each([
    ["no last newline", "date,A,B\n2021-03-15,0.01,0.03\n2021-03-16,-0.025,0.04"],
    ["old Mac lines and tabs", "date\tA\tB\r2021-03-15\t0.01\t0.03\r2021-03-16\t-0.025\t0.04\r"],
    ["quotes and spaces", '"Date" , "A","B "\r\n "2021-03-15", " 0.01" ,0.03 \r\n"2021-03-16","-2.5E-2",+.04\r\n'],
    ["percent signs", "date;A;B\n15.03.2021;1 %;3,0%\n16.03.2021;−2,5 %;4%\n"],
    ["accounting", "date,A,B\n15-Mar-21,1%,3%\n16-Mar-21,(2.5%),4%\n"],
    ["quoted decimal commas", 'date,A,B\n2021-03-15,"0,01","0,03"\n2021-03-16,"-0,025","0,04"\n'],
    [
      "titles and blanks",
      "sep=,\nReturns; daily,,\nDate:,2021-06-01,\n,,\ndate,A,B,,\n\n2021-03-15,0.01,0.03,,\n,,,,\n2021-03-16,-0.025,0.04,,\n",
    ],
    [
      "units, a note and a total",
      "date,A,B\n,%,%\n2021-03-15,0.01,0.03\n# checked\n2021-03-16,-0.025,0.04\nTotal,1,2\n",
    ],
    [
      "an undated gap",
      "date,id,ret\n2021-03-15,A,0.01\nNaT,B,NA\n2021-03-15,B,0.03\n2021-03-16,A,-0.025\n2021-03-16,B,0.04\n",
    ],
    ["joined files", "date,A,B\n2021-03-15,0.01,0.03\ndate,A,B\n2021-03-16,-0.025,0.04\n"],
    [
      "a margin and a text column",
      ',date,A,day,B,note\n,2021-03-15,0.01,Mon,0.03,"a,\nb"\n,2021-03-16,-0.025,Tue,0.04\n',
    ],
    ["a calendar column", "date,year,A,B\n2021-03-15,2021,0.01,0.03\n2021-03-16,2021,-0.025,0.04\n"],
    [
      "long, in any case",
      "RET|Ticker|Trade Date\n0.01|A|20210315\n0.03|B|20210315\n-0.025|A|20210316\n0.04|B|20210316\n",
    ],
    [
      "long, with unusual names",
      "when,coin,x\n2021-03-15,AA,\n2021-03-15,A,0.01\n2021-03-15,B,0.03\n2021-03-16,A,-0.025\n2021-03-16,B,0.04\n",
    ],
    [
      "an export",
      "date,asset,return,residual\n2021-03-15,A,0.01,0\n2021-03-15,B,0.03,0\n2021-03-16,A,-0.025,0\n2021-03-16,B,0.04,0\n",
    ],
  ])("%s", async (_, text) => expect(await read(file(text))).toEqual(PANEL));

  const [a, b] = ["date,ret\n2021-03-15,0.01\n2021-03-16,-0.025\n", "Return,Date\n0.03,3/15/2021\n0.04,3/16/2021\n"];
  const [monday, tuesday] = ["id,ret\nA,0.01\nB,0.03\n", "id,ret\nA,-0.025\nB,0.04\n"];
  test.each([
    ["a file an asset", { "A.csv": a, "B.csv.gz": gzipSync(b), "README.md": "x", ".A.csv.crc": "x" }],
    ["assets in paths", { "symbol=A/0.csv": a, "symbol=%42/0.csv": b }],
    ["dates in paths", { "date=2021-03-15/0.csv": monday, "date=2021-03-16/0.csv": tuesday }],
    ["dates in parts", { "year=2021/month=3/day=15/0.csv": monday, "year=2021/month=3/day=16/0.csv": tuesday }],
    ["a file a date", { "20210315.csv": monday, "20210316.csv": tuesday }],
    ["plain values", { "A.csv": a.replace("ret", "value"), "B.csv": b }],
    ["wide parts", { "1.csv": "date,A,B\n2021-03-15,0.01,0.03\n", "2.csv": "date,B,A\n2021-03-16,0.04,-0.025\n" }],
    ["a zip of assets", { "all.zip": zipSync({ "x/A.csv": Buffer.from(a), "x/B.csv": Buffer.from(b) }) }],
  ])("a folder with %s", async (_, files) => expect(await read(folder(files))).toEqual(PANEL));

  test("percent signs under --values percent are not divided twice", async () => {
    expect(await read(csv("date,A,B", "2021-03-15,1%,3", "2021-03-16,-2.5%,4%"), { values: "percent" })).toEqual(PANEL);
  });

  test("tickers that are also names of columns stay assets", async () => {
    const { panel } = await load(csv("date,CAP,DAY,LOW,SID,X,Y,Z", "2021-03-15,0.1,0.1,0.1,0.1,0.1,0.1,0.1"));
    expect(panel.assets).toEqual(["CAP", "DAY", "LOW", "SID", "X", "Y", "Z"]);
  });

  test("an adjusted close is preferred, and --value-column overrides it", async () => {
    const bars = folder({ "A.csv": "Date,Open,Close,Adj Close\n2021-03-15,1,4,2\n2021-03-16,1,5,3\n" });
    expect((await read(bars, { values: "prices" })).A).toEqual([0.5]);
    expect((await read(bars, { values: "prices", valueColumn: "close" })).A).toEqual([0.25]);
    await expectRefusal(load(bars), "--values prices");
  });

  test("a file of many slices, with quoted line breaks across them", async () => {
    const note = `"${"x\n".repeat(400)}"`;
    const rows = Array.from({ length: 8000 }, (_, row) => `${day(row)},É,${((-1) ** row * (row + 1)) / 1e6},${note}`);
    const found = await read(file(["date,asset,ret,note", ...rows].join("\r\n")));
    expect(found.É).toEqual(rows.map((_, row) => ((-1) ** row * (row + 1)) / 1e6));
  });
});

describe("numbers", () => {
  const numbers = async (separator, ...cells) => {
    const path = csv(`date${separator}A`, ...cells.map((cell, row) => `${day(row)}${separator}"${cell}"`));
    return plain((await readFields(path)).fields.get("data")).A;
  };
  test("grouped thousands follow the mark that the file proves", async () => {
    expect(await numbers(",", "1,234", "$1,234.50", "1'000", "1 000")).toEqual([1234, 1234.5, 1000, 1000]);
    expect(await numbers(";", "1.234", "1.234,5 €", "1,234")).toEqual([1234, 1234.5, 1.234]);
  });
  test("codes are missing", async () => {
    const codes = ["", " ", "NA", "n/a", "#N/A", "NaN", "null", ".", "-", "C"];
    expect(await numbers(",", "1", ...codes)).toEqual([1, ...codes.map(() => NaN)]);
  });
  test.each(["0x10", "1.2.3", "#DIV/0!", "c", "1e", "--1"])("%s is refused", (cell) =>
    expectRefusal(numbers(",", "0.5", cell), cell, '"A"', "line 3"),
  );
  test("an unproved or changing mark is refused", async () => {
    await expectRefusal(numbers(";", "1.234", "987"), "1.234", "decimal");
    await expectRefusal(numbers(",", "0.5", "0,5"), "0,5", "decimal");
  });
});

describe("dates", () => {
  const dates = async (texts, options) =>
    (await read(csv("date,A", ...texts.map((text) => `"${text}",0.1`)), options)).dates;
  test.each([
    ["202002", "2020-02-29"],
    ["2020-02", "2020-02-29"],
    ["2020Q2", "2020-06-30"],
    ["1935", "1935-12-31"],
    ["1926/7/1", "1926-07-01"],
    ["March 5, 2021", "2021-03-05"],
    ["05MAR2021", "2021-03-05"],
    ["3/25/21", "2021-03-25"],
    ["2021-03-05T00:00:00.000Z", "2021-03-05"],
    ["2021-03-05 09:35:00-05:00", "2021-03-05T09:35:00"],
    ["3/25/2021 1:05 PM", "2021-03-25T13:05:00"],
    ["1614902400", "2021-03-05"],
  ])("%s is %s", async (text, date) => expect(await dates([text])).toEqual([date]));

  test("--date-format settles what the column does not", async () => {
    expect(await dates(["02/01/2015"], { dateFormat: "DD/MM/YYYY" })).toEqual(["2015-01-02"]);
    expect(await dates(["02012015"], { dateFormat: "mmddyyyy" })).toEqual(["2015-02-01"]);
    await expectRefusal(dates(["02/01/2015"], { dateFormat: "%d/%m/%Y" }), "--date-format", "DD/MM/YYYY");
  });
  test.each([
    [["2021-02-29"], "2021-02-29"],
    [["13/01/2021", "01/14/2021"], "01/14/2021"],
    [["21/03/15"], "--date-format"],
    [["12/31/68", "1/31/69"], "four digits"],
    [["2021-03-01", "2021-03-0x"], "2021-03-0x"],
    [["22340", "22341"], "--date-format excel"],
    [["2021-03-05 09:00-05:00", "2021-03-05 15:00+09:00"], "UTC"],
  ])("%j is refused", (texts, mention) => expectRefusal(dates(texts), mention));
});

describe("what could be misread is refused", () => {
  test.each([
    ["a short row", "date,A,B\n2021-03-15,0.01\n2021-03-16,0.1,0.2\n", "line 2"],
    ["unquoted decimal commas", "date,A,B\n2021-03-15,0,01,0,03\n", "5 cells"],
    ["an open quote", 'date,A,B\n2021-03-15,0.1,0.2\n2021-03-16,"0.1,0.2\n2021-03-17,0.1,0.2\n', "quote on line 3"],
    ["values without a date", "date,A,B\n2021-03-15,0.1,0.2\n,0.1,0.2\n2021-03-17,0.1,0.2\n", "line 3"],
    ["other columns from midway", "date,A,B\n2021-03-15,0.1,0.2\ndate,B,C\n2021-03-17,0.1,0.2\n", "line 3"],
    [
      "an unknown code before a listing",
      `date,A,B,C\n${Array.from({ length: 300 }, (_, row) => `${day(row)},0.01,0.02,${row < 299 ? "none" : 0.01}\n`).join("")}`,
      '"none"',
    ],
    ["no header", "2021-03-15,0.1,0.2\n2021-03-16,0.1,0.2\n2021-03-17,0.1,0.2\n", "header"],
    ["dates across", "asset,2021-03-15,2021-03-16\nAA,0.1,0.2\n", "down a column"],
    ["two ids", "date,cusip,ticker,ret\n2021-03-15,1,AA,0.1\n", "--asset-column"],
    ["two values", "date,ticker,x,y\n2021-03-15,AA,0.1,0.2\n", "--value-column"],
    ["two dates", "start,end,A\n2021-03-15,2021-03-16,0.1\n", "--date-column"],
    ["one asset twice", "date,A,A\n2021-03-15,0.1,0.2\n", "two values"],
    ["Latin-1 names", Buffer.from("date,NESTLÉ,NESTLÈ\n2021-03-15,0.1,0.1\n", "latin1"), "UTF-8"],
    ["UTF-16", Buffer.from("\uFEFFdate,A\n2021-03-15,0.1\n", "utf16le"), "UTF-8"],
    ["a workbook", zipSync({ "[Content_Types].xml": Buffer.from("<a/>") }), "CSV"],
    ["a header alone", "date,A,B\n", "no rows"],
    ["nothing", "", "empty"],
  ])("%s", (_, content, mention) => expectRefusal(load(file(content)), "data.csv", mention));

  test("a path or a column that is not there", async () => {
    await expectRefusal(load(`${folder({})}/none.csv`), "none.csv", "does not exist");
    await expectRefusal(load(csv("date,A", "2021-03-15,0.1"), { dateColumn: "when" }), '"when"', '"date", "A"');
  });

  test("one name in two Unicode forms is one asset; in two cases it is two, with a warning", async () => {
    const { panel, account } = await load(
      csv("date,asset,ret", "2021-03-15,É,0.1", "2021-03-16,E\u0301,0.1", "2021-03-16,é,0.1"),
    );
    expect(panel.assets).toEqual(["É", "é"]);
    expect(account.warnings).toEqual([expect.stringContaining('"É", "é"')]);
  });

  test("values without an asset are counted", async () => {
    expect(omitted(await load(csv("date,asset,ret", "2021-03-15,A,0.1", "2021-03-15,,0.2")))).toEqual({
      unnamed_values: 1,
    });
  });
});

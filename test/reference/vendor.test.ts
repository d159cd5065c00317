import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openStore } from "../../shared/store/open-store.ts";
import { factorfold } from "../support/cli.ts";
import { expectSameRows, scratchFolder, tablesOf } from "../support/runs.ts";
import { REFERENCE } from "./support.ts";

const [folder, vendor] = [scratchFolder(), join(REFERENCE, "vendor")];
const { options, cases, ic_cases } = JSON.parse(readFileSync(join(vendor, "cases.json"), "utf8"));
let runs = 0;

async function resultOf(words) {
  const out = join(folder, `${runs++}`);
  const { code, stdout, stderr } = await factorfold(`${words} --json --out ${out}`, vendor);
  return { code, stderr, tables: code === 0 ? await tablesOf(await openStore(out), JSON.parse(stdout)) : undefined };
}

test.each(cases)("$file $options: $why", async (one) => {
  const { code, stderr, tables } = await resultOf(`run ${one.file} ${one.options} ${options}`);
  expect({ same: [0], refused: [2], "same-or-refused": [0, 2] }[one.expect], stderr).toContain(code);
  if (!tables)
    return expect(
      one.mentions.filter((mention) => !stderr.includes(mention)),
      stderr,
    ).toEqual([]);
  const want = (await resultOf(`run ${one.reference} ${options}`)).tables;
  for (const name of ["components", "factors", "loadings"]) expectSameRows(tables[name], want[name], name);
});

test.each(ic_cases)("$predictions: $why", async (one) => {
  const [got, want] = [
    await resultOf(`ic ${one.predictions} ${one.returns} ${one.options}`),
    await resultOf(`ic ${one.reference}`),
  ];
  expect(got.code, got.stderr).toBe(0);
  expectSameRows(
    got.tables.ic.filter(({ signal }) => signal !== "factor_quantile"),
    want.tables.ic,
    "ic",
  );
});

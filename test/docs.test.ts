import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { flagOf, jobSchema } from "../shared/job/schema.ts";
import { TABLES } from "../shared/tables/index.ts";
import { parseJob } from "../shared/workflow/parse-job.ts";
import { ROOT } from "./support/cli.ts";
import { pageText } from "./support/docs.ts";

test("every option is documented", () => {
  for (const name of Object.keys(jobSchema.shape).slice(1))
    expect(pageText("docs/options.md")).toContain(`\`${flagOf(name)}\``);
});

test.each(TABLES)("every column of $name is documented", ({ name, columns }) => {
  const line = pageText("docs/tables.md")
    .split("\n")
    .find((text) => text.startsWith(`| \`${name}\``));
  for (const column of columns(parseJob({ panel: "p", factors: 1, riskFactors: 1, tables: ["risk"] })))
    expect(line).toContain(column.name);
});

test("every link leads to a file and a heading", () => {
  const pages = [
    "README.md",
    ...readdirSync(join(ROOT, "docs"))
      .filter((name) => name.endsWith(".md"))
      .map((name) => `docs/${name}`),
  ];
  for (const page of pages) {
    for (const [link, file, anchor] of pageText(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      expect(existsSync(join(ROOT, target)), `${page}: ${link}`).toBe(true);
      if (anchor)
        expect(pageText(target), `${page}: ${link}`).toMatch(new RegExp(`^#+ ${anchor.replaceAll("-", ".")}$`, "im"));
    }
  }
});

// Fails if an import goes against the order of the folders, if files import each other in a cycle, or if two export
// types of one name.
import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Each may import only from those before it. A file belongs to the longest that its path starts with. */
const FOLDERS = [
  ...["shared", "shared/generated", "shared/linalg", "shared/store", "shared/job", "shared/panel"],
  ...["formats", "layout", "cleaning", "side-files", ""].map((stage) => join("shared/input", stage)),
  ...["models", "evaluate", "risk", "recording", "tables", "encoding", "report", "compare", "output", "workflow"].map(
    (name) => `shared/${name}`,
  ),
  ...["results", "local", "cloud", "library", "index.ts"].map((name) => `shared/${name}`),
  ...["functions", "infra", "cli"],
];

function rankOf(file: string): number {
  const within = FOLDERS.filter((folder) => `${file}/`.startsWith(`${folder}/`));
  return FOLDERS.indexOf(within.reduce((a, b) => (b.length > a.length ? b : a)));
}

const imports = new Map(
  globSync("{shared,functions,infra,cli}/**/*.ts").map((file) => {
    const paths = readFileSync(file, "utf8").matchAll(/(?:from |import\(\s*)"(\.[^"]*\.ts)"/g);
    return [file, Array.from(paths, ([, path]) => join(dirname(file), path))];
  }),
);

const problems = new Set<string>();
const visited = new Set<string>();

function visit(file: string, importers: string[]): void {
  if (importers.includes(file))
    problems.add(`Cycle: ${[...importers.slice(importers.indexOf(file)), file].join(" -> ")}`);
  if (visited.has(file)) return;
  visited.add(file);
  for (const other of imports.get(file) ?? []) {
    if (rankOf(other) > rankOf(file)) problems.add(`${file} imports ${other}, from a later folder.`);
    visit(other, [...importers, file]);
  }
}

for (const file of imports.keys()) visit(file, []);
const exporters = new Map<string, string>();
for (const file of imports.keys()) {
  for (const [, name] of readFileSync(file, "utf8").matchAll(/^export (?:class|interface|type) (\w+)/gm))
    if (exporters.getOrInsert(name, file) !== file)
      problems.add(`${name} means two things: ${exporters.get(name)}, ${file}.`);
}
for (const problem of problems) console.error(problem);
process.exitCode = problems.size > 0 ? 1 : 0;

const WIDTH = 100;

export const printJson = (value: unknown): void => console.log(JSON.stringify(value, null, 2));

/** A number to this many decimals, or a dash for none. */
export const fixed = (value: number | null | undefined, digits: number): string =>
  typeof value === "number" && Number.isFinite(value) ? value.toFixed(digits) : "-";

/** Users' text cannot move the cursor or change colours. */
const printable = (text: string): string => text.replace(/\p{Cc}/gu, "?");

/** Folds a paragraph. Lines after the first are indented as far as `lead` reaches. */
export function paragraph(text: string, lead = ""): string {
  const lines = printable(text).match(new RegExp(`\\S.{0,${WIDTH - lead.length - 1}}(?= |$)|\\S+`, "g")) ?? [];
  return lead + lines.join(`\n${" ".repeat(lead.length)}`);
}

/** Rows of cells in aligned columns: the first `left` to the left, the others to the right. */
export function grid(rows: string[][], left = 1): string {
  const widths = rows[0].map((_, c) => Math.max(...rows.map((row) => row[c].length)));
  const line = (row: string[]): string =>
    row.map((cell, c) => printable(cell)[c < left ? "padEnd" : "padStart"](widths[c])).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}

/** The label at the start of a line of a summary. */
export const lead = (label: string): string => label.padEnd(10);

export const size = (bytes: number): string =>
  bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;

import { initParser } from "udsv";

/**
 * Feeds whole lines to a parser that calls `onRow` with each row's trimmed cells, until that returns false. The
 * cells of the column `verbatim` keep their spaces.
 */
export function rowParser(
  separator: string,
  onRow: (cells: string[]) => boolean,
  verbatim?: number,
): (lines: string) => void {
  const parser = initParser({ col: separator, row: "\n", encl: '"', esc: '"', trim: verbatim === undefined, cols: [] });
  // uDSV expects rows of one width and runs a short one into the next. With no columns declared and a separator
  // after every cell, it keeps each row as it is, plus one empty cell.
  return (lines) =>
    parser.chunk<string[]>(lines.replace(/\r\n?|\n/g, `${separator}\n`), parser.stringArrs as never, (cells) => {
      cells.pop();
      for (let at = 0; verbatim !== undefined && at < cells.length; at++)
        if (at !== verbatim) cells[at] = cells[at].trim();
      return onRow(cells);
    });
}

/** The number of cells that are not empty. */
export const filled = (cells: string[]): number => cells.reduce((count, cell) => count + Number(cell !== ""), 0);

/** Up to the last cell that is not empty. */
export const widthOf = (cells: string[]): number => cells.findLastIndex((cell) => cell !== "") + 1;

import type { Progress } from "../shared/workflow/progress.ts";

const BAR_WIDTH = 30;
/** Without a terminal, a line for each of this many parts of the work. */
const LINES = 4;

function describe(event: Progress): string {
  if (event.stage !== "fit") return event.stage === "plan" ? "Reading the inputs" : "Writing the tables";
  return `Fitting: ${event.done} of ${event.total} tasks${event.reused > 0 ? ` (${event.reused} were stored)` : ""}`;
}

/** Runs `work`, showing its progress on standard error: a bar on a terminal, plain lines elsewhere. */
export async function withProgress<T>(work: (onProgress: (event: Progress) => void) => Promise<T>): Promise<T> {
  const { stderr } = process;
  let shown = "";
  const show = (event: Progress): void => {
    const share = event.stage === "fit" ? event.done / event.total : Number(event.stage === "reduce");
    if (stderr.isTTY) {
      const filled = Math.round(share * BAR_WIDTH);
      const line = `${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)} ${describe(event)}`;
      stderr.write(`\r\x1b[K${line.slice(0, (stderr.columns || 80) - 1)}`);
      return;
    }
    const part = `${event.stage} ${Math.floor(share * LINES)}`;
    if (part !== shown) stderr.write(`${describe(event)}\n`);
    shown = part;
  };
  try {
    return await work(show);
  } finally {
    if (stderr.isTTY) stderr.write("\r\x1b[K");
  }
}

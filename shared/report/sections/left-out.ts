import { type Columns, type RowOf, rowsOf } from "../../columns.ts";
import { type Account, isLeftOut, type Omission } from "../../panel/account.ts";
import { EXAMPLES } from "../../panel/input-log.ts";
import { formatTime } from "../../panel/panel.ts";
import type { exclusions } from "../../tables/exclusions.ts";
import { counted, grouped } from "../../text.ts";
import { type Content, html } from "../draw/markup.ts";
import { folded, list, note, wideFigure } from "../draw/page.ts";

/** By the names that the exclusions table gives them. */
export const REASONS: Record<string, string> = {
  low_coverage: "Too few values in the window",
  stale: "No recent value",
  flat: "Hardly varies",
  no_cap: "No market cap",
  under_size_floor: "Under the size floor",
  no_values: "No value in any window",
};

type Stretch = RowOf<typeof exclusions>;

/** A list for each reason, with a line for each asset. */
function byReason(stretches: Stretch[], intraday: boolean): Content {
  const describe = ([asset, own]: [string, Stretch[]]): string => {
    const dates = [own[0].first_as_of, own[own.length - 1].last_as_of].map((time) => formatTime(time, intraday));
    return `${asset}: ${[...new Set(dates)].join(" to ")}${own.length > 1 ? `, ${own.length} spells` : ""}`;
  };
  return Object.entries(REASONS).map(([reason, words]) => {
    const assets = Map.groupBy(
      stretches.filter((one) => one.reason === reason),
      ({ asset }) => asset,
    );
    return (
      assets.size > 0 && folded(`${words}: ${counted(assets.size, "asset")}`, list(Array.from(assets, describe).sort()))
    );
  });
}

export function excludedAssets(table: Columns | undefined, { omissions }: Account, intraday: boolean): Content[] {
  const unused = new Set(omissions.find(({ kind }) => kind === "unused_assets")?.examples);
  const { never = [], sometimes = [] } = Object.groupBy(rowsOf<Stretch>(table), ({ asset }) =>
    unused.has(asset) ? "never" : "sometimes",
  );
  const countOf = (stretches: Stretch[]): string => counted(new Set(stretches.map(({ asset }) => asset)).size, "asset");
  const caption = "Each is under every reason that it had, with the dates of the first and last such folds.";
  return [
    wideFigure(`In no fold: ${countOf(never)}`, caption, byReason(never, intraday), "exclusions"),
    wideFigure(`Left out of some folds: ${countOf(sometimes)}`, caption, byReason(sometimes, intraday), "exclusions"),
  ];
}

function listed({ option, description, examples, count }: Omission): Content {
  const label = `${option}: ${description}`;
  // Some kinds count values, and name the few assets or codes that hold them.
  const rest =
    examples.length === EXAMPLES && count > EXAMPLES ? [`These are the first ${EXAMPLES} of ${grouped(count)}.`] : [];
  return examples.length > 0 ? folded(label, list([...examples, ...rest])) : html`<p>${label}</p>`;
}

/** What the reader left out of the files, and what else it noted. */
export function omissionFigures({ omissions }: Account): Content[] {
  const { out, noted } = Object.groupBy(
    omissions.filter(({ kind }) => kind !== "unused_assets"),
    (one) => (isLeftOut(one) ? "out" : "noted"),
  );
  return [
    wideFigure(
      "Left out of the files",
      "All that was in an input and was not read as data.",
      out?.map(listed) ?? note("Nothing."),
    ),
    wideFigure("Also noted", "These were not left out for it.", noted?.map(listed)),
  ];
}

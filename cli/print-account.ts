import type { Account } from "../shared/panel/account.ts";
import { lead, paragraph } from "./print.ts";

/** What was read, what was left out, and what looks wrong. */
export function describeAccount({ sources, omissions, warnings }: Account): string[] {
  return [
    ...sources.map(({ location, reading }) => paragraph(`${location}: ${reading}`, lead("Read"))),
    ...omissions.map(({ option, description, examples, count }) => {
      const shown = examples.length > 0 ? ` (${examples.join(", ")}${count > examples.length ? ", ..." : ""})` : "";
      return paragraph(`${option === "panel" ? "" : `${option}: `}${description}${shown}`, lead("Left out"));
    }),
    ...warnings.map((warning) => paragraph(warning, lead("Warning"))),
  ];
}

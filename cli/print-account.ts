import { type Account, isLeftOut } from "../shared/panel/account.ts";
import { lead, paragraph } from "./print.ts";

/** The report and the manifest have the rest. */
const EXAMPLES_SHOWN = 5;

/** What was read, what was left out, and what looks wrong. */
export function describeAccount({ sources, omissions, warnings }: Account): string[] {
  return [
    ...sources.map(({ location, reading }) => paragraph(`${location}: ${reading}`, lead("Read"))),
    ...omissions.map((omission) => {
      const { option, description, count } = omission;
      const examples = omission.examples.slice(0, EXAMPLES_SHOWN);
      const shown = examples.length > 0 ? ` (${examples.join(", ")}${count > examples.length ? ", ..." : ""})` : "";
      return paragraph(
        `${option === "panel" ? "" : `${option}: `}${description}${shown}`,
        lead(isLeftOut(omission) ? "Left out" : "Note"),
      );
    }),
    ...warnings.map((warning) => paragraph(warning, lead("Warning"))),
  ];
}

import { readFileSync } from "node:fs";
import { type Command, Option } from "commander";
import type * as z from "zod";
import { InputError, messageOf } from "../shared/errors.ts";
import { flagOf, type JobInput, jobSchema, type OptionName } from "../shared/job/schema.ts";

/** The first option under each heading of the help. */
const HEADINGS: Partial<Record<OptionName, string>> = {
  out: "Data:",
  window: "Model:",
  caps: "Size:",
  proximate: "Reading the factors:",
  characteristics: "IPCA and the autoencoder:",
  signals: "Signals and the backtest:",
  riskFactors: "The risk model, with --tables +risk:",
  driftLag: "Output:",
  workers: "Execution:",
};

const OPTIONS = Object.keys(jobSchema.shape).filter((name) => name !== "panel" && name !== "compare") as OptionName[];

/** The reading of a flag's text that the schema takes or, failing that, the one that its error should show. */
function readFlag(field: z.ZodType, text: string): unknown {
  const scalar = (item: string): unknown =>
    item.trim() !== "" && Number.isFinite(Number(item)) ? Number(item) : item.trim();
  const readings = [scalar(text), text, text.split(",").map(scalar)];
  return readings.find((reading) => field.safeParse(reading).success) ?? readings[typeOf(field) === "array" ? 2 : 0];
}

const innerOf = (field: z.ZodType): z.ZodType => (field as z.ZodOptional<z.ZodType>).def.innerType ?? field;
const typeOf = (field: z.ZodType): string => innerOf(field).def.type;

function flagsFor(name: OptionName): Option[] {
  const field: z.ZodType = jobSchema.shape[name];
  const fallback = field.safeParse(undefined).data;
  const description = `${field.description}${fallback ? ` (default: ${fallback})` : ""}`;
  if (typeOf(field) === "boolean") {
    const negated = new Option(flagOf(name).replace("--", "--no-"), `Skip the ${name}`);
    return [new Option(flagOf(name), description), ...(fallback === undefined ? [negated] : [])];
  }
  const inner = innerOf(field) as z.ZodEnum;
  const choices = typeOf(field) === "enum" ? `: ${inner.options.join(", ")}` : "";
  const placeholder = typeOf(field) === "array" ? "list" : typeOf(field) === "number" ? "n" : "value";
  const option = new Option(
    `${flagOf(name)} <${placeholder}>`,
    description.replace(/( \(default.*)?$/, `${choices}$1`),
  );
  return [option.argParser((text) => readFlag(field, text))];
}

/** Adds a flag for each of these options of a job. */
export function addFlags(command: Command, names: OptionName[]): Command {
  for (const name of names) for (const option of flagsFor(name)) command.addOption(option);
  return command;
}

/** Adds the panel argument, `--config`, and a flag for every option of a job but those in `except`. */
export function addJobFlags(command: Command, except: OptionName[] = []): Command {
  command
    .argument("[panel]", jobSchema.shape.panel.description)
    .option("--config <file>", "A JSON job with these options in camelCase; flags override it")
    .option("--json", "Print the result as JSON");
  for (const name of OPTIONS) {
    if (HEADINGS[name]) command.optionsGroup(HEADINGS[name]);
    if (!except.includes(name)) addFlags(command, [name]);
  }
  return command.optionsGroup("Options:");
}

function readConfig(path: string): object {
  let config: unknown;
  try {
    config = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    throw new InputError(`--config ${path} cannot be read as JSON: ${messageOf(error)}. Correct the file or its path.`);
  }
  if (typeof config !== "object" || config === null || Array.isArray(config)) {
    throw new InputError(`--config ${path} must hold one object of options, such as {"window": 252}.`);
  }
  // Editors use this key to find the schema.
  return Object.fromEntries(Object.entries(config).filter(([name]) => name !== "$schema"));
}

/** The job that a command's arguments describe, not yet checked. */
export function jobFromFlags(panel: string | undefined, flags: Record<string, unknown>): JobInput {
  const given = Object.entries<unknown>({ ...flags, panel }).filter(
    ([name, value]) => name in jobSchema.shape && value !== undefined,
  );
  return {
    ...(typeof flags.config === "string" ? readConfig(flags.config) : {}),
    ...Object.fromEntries(given),
  } as JobInput;
}

import type { INPUT_OPTIONS, Job } from "../job/schema.ts";

type Layout = "sheet" | "dateColumn" | "assetColumn" | "valueColumn" | "dateFormat";
type Cleaning = "values" | "frequency" | "minRowCoverage" | "from" | "to";
type SideFiles = "riskFreeUnit" | "characteristicsLag" | "signalsLag";

/** The options of a job that say what to read and how. */
export type InputOptions = Pick<Job, (typeof INPUT_OPTIONS)[number] | Layout | Cleaning | SideFiles>;

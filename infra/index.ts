export { Factorfold, type FactorfoldProps } from "./factorfold.ts";
export type { InputLocation } from "./grants.ts";
export type { ScheduleProps } from "./schedule.ts";

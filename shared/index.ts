export { ConvergenceError, FactorfoldError, InputError, StorageError } from "./errors.ts";
export type { IcStatistics } from "./evaluate/ic-statistics.ts";
export { type BoundOptions, type BoundRow, proximateBound } from "./evaluate/proximate-bound.ts";
export type { JobInput as Job } from "./job/schema.ts";
export {
  generalizedCorrelations,
  icStatistics,
  informationCoefficient,
  noiseBound,
  proximateFactors,
} from "./library/building-blocks.ts";
export { openResult, type StoredResult } from "./library/open-result.ts";
export { type WalkForwardOptions, type WalkForwardResult, walkForward } from "./library/walk-forward.ts";
export { runLocally as run } from "./local/run.ts";
export type { RunOptions } from "./local/run-rounds.ts";
export type { Manifest, RunResult } from "./output/manifest.ts";
export type { PortfolioRisk, RiskModel, Weights } from "./results/risk-model.ts";
export type { Progress } from "./workflow/progress.ts";

import type { Account } from "../panel/account.ts";
import type { Panel } from "../panel/panel.ts";
import type { PanelSummary } from "../panel/panel-summary.ts";
import type { Caps, Characteristics, Reference, Signals } from "./side-files/lined-up.ts";

/** Everything that a job reads, checked and lined up with the panel. */
export interface Inputs {
  /** Final simple returns: cut to `from` and `to`, without stray rows or empty assets, less the risk-free rate. */
  panel: Panel;
  /** The assets of the file that have no return. */
  emptyAssets?: string[];
  caps?: Caps;
  /** Raw values, with the reporting lag already applied to `ofRow`. */
  characteristics?: Characteristics;
  signals?: Signals;
  /** What the signals cover, to be reported in place of the whole panel. */
  scope?: PanelSummary;
  reference?: Reference;
  /** Asset to label. */
  groups?: Map<string, string>;
  breakpointAssets?: Set<string>;
  account: Account;
}

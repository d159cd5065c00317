import { FORMAT_VERSION } from "../encoding/format-version.ts";
import { InputError } from "../errors.ts";
import type { JobInput } from "../job/schema.ts";
import type { Account } from "../panel/account.ts";
import type { Freshness } from "../panel/freshness.ts";
import type { Summary } from "../report/summary.ts";
import { readJson } from "../store/json.ts";
import type { Store } from "../store/store.ts";
import { MANIFEST } from "./layout.ts";

export interface ManifestTable {
  /** Relative to the output's root. It is under `runs/`, so it never changes. */
  path: string;
  rows: number;
  key: string[];
}

/** The description of one complete run. A run exists from the moment that its manifest does. */
export interface Manifest extends Account {
  generator: "factorfold";
  formatVersion: number;
  /** Only on the results of `factorfold ic` and `compare`, which have summaries of their own. */
  command?: "ic" | "compare";
  /** Of the package that wrote it. */
  version: string;
  runId: string;
  startedAt: string;
  finishedAt: string;
  /** Set if nothing had changed since an earlier run: that run's id. The tables and the report are that run's. */
  repeats?: string;
  /** Set if `latest/` held a run of another job when this one finished. */
  replacesOtherJob?: { runId: string; panel: string };
  /** Set if the job has a `maxAge`. */
  freshness?: Freshness;
  job: JobInput;
  /** By which runs on mostly the same assets are known. Format 1 has none. */
  assetSketch?: string;
  tasks: { total: number; computed: number; reused: number };
  tables: Record<string, ManifestTable>;
  /** The report's path, if there is one. */
  report?: string;
  summary: Summary;
}

export interface RunResult {
  /** The output's root. */
  out: string;
  manifest: Manifest;
  /** The run in `latest/`: this one, unless a newer one was published meanwhile. */
  latestRunId: string;
}

/** The manifest in `latest/` or in a run's folder, if there is one of ours. Refuses one in a later format. */
export async function readManifest(store: Store, folder: string): Promise<Manifest | undefined> {
  const manifest = await readJson<Manifest | null>(store, folder + MANIFEST);
  if (!manifest?.formatVersion || manifest.generator !== "factorfold") return undefined;
  if (manifest.formatVersion > FORMAT_VERSION) {
    throw new InputError(
      `${store.locate(folder + MANIFEST)} is in format version ${manifest.formatVersion}, from a newer factorfold; ` +
        `this one knows versions up to ${FORMAT_VERSION}. Upgrade factorfold, or use another --out.`,
    );
  }
  return manifest;
}

/** The files of a run, without the manifest: where each is stored, and its name within a run's folder or `latest/`. */
export function filesOf({ tables, report }: Manifest): [key: string, name: string][] {
  const keys = [...Object.values(tables).map(({ path }) => path), ...(report ? [report] : [])];
  return keys.map((key) => [key, key.split("/").slice(2).join("/")]);
}

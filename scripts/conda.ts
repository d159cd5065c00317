import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

/** What the tests and the benchmark need beside Node, each from conda-forge. */
const ENVIRONMENTS = {
  python: "python=3.12 numpy scipy scikit-learn pandas pyarrow polars python-duckdb",
  torch: "python=3.12 numpy pyarrow pytorch-cpu",
  // The last three let moto execute state machines.
  cloud: "python=3.12 moto=5.1.22 seaweedfs=4.18 cfn-lint antlr4-python3-runtime jsonpath-ng docker-py",
};

/** The path of a program. Its environment is installed on first use, under FACTORFOLD_TOOLS or `.cache/`. */
export function tool(environment: keyof typeof ENVIRONMENTS, program: string): string {
  const prefix = resolve(process.env.FACTORFOLD_TOOLS ?? join(import.meta.dirname, "../.cache"), environment);
  const [packages, marker] = [ENVIRONMENTS[environment], join(prefix, "installed")];
  if (!existsSync(marker)) {
    console.error(`Installing ${packages} into ${prefix}`);
    const flags = ["--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
    const { status } = spawnSync("micromamba", ["create", ...flags, ...packages.split(" ")], {
      stdio: ["ignore", 2, 2],
    });
    if (status !== 0) throw new Error("The installation failed. It needs micromamba on the PATH, and conda-forge.");
    writeFileSync(marker, "");
  }
  return join(prefix, "bin", program);
}

import { hash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";
import { build } from "esbuild";

async function compileKernels(): Promise<Uint8Array> {
  let binary: Uint8Array = new Uint8Array();
  // --debug keeps the names of the kernels, for profiles.
  const flags =
    "-O3 --debug --noAssert --runtime stub --enable simd,relaxed-simd,threads --importMemory --sharedMemory --use abort=";
  const { error, stderr } = await asc.main(
    [
      "shared/linalg/kernels/index.ts",
      "-o",
      "kernels.wasm",
      "--initialMemory",
      "1",
      "--maximumMemory",
      "65536",
      ...flags.split(" "),
    ],
    {
      writeFile(_name, contents) {
        binary = contents as Uint8Array;
      },
    },
  );
  if (error) throw new Error(`The kernels did not compile.\n${stderr}`);
  return binary;
}

/** A typed function for each kernel, from its signature, that also takes an array in place of an address. */
function kernelBindings(): string {
  const read = (name: string): string => readFileSync(`shared/linalg/kernels/${name}.ts`, "utf8");
  const source = Array.from(read("index").matchAll(/"\.\/(.+)"/g), ([, name]) => read(name)).join("");
  const signatures = [...source.matchAll(/^export function (\w+)\(([^)]*)\): (\w+)/gm)];
  const bindings = signatures.map(([, name, list, result]) => {
    const inputs = Array.from(list.matchAll(/(\w+): (\w+)/g), ([, own, type]) =>
      type === "usize"
        ? [`${own}: number | ArrayBufferView`, `typeof ${own} === "number" ? ${own} : ${own}.byteOffset`]
        : [`${own}: number`, own],
    );
    const [declared, passed] = [0, 1].map((part) => inputs.map((input) => input[part]).join(", "));
    return `  ${name}: (${declared}): ${result === "void" ? result : "number"} => _${name}(${passed}),\n`;
  });
  const raw = signatures.map(([, name]) => `${name}: _${name}`).join(", ");
  return `export const bindKernels = ({ ${raw} }: Record<string, any>) => ({\n${bindings.join("")}});\n`;
}

/** A digest of the code that these files run, libraries and kernels included. Comments and layout play no part. */
async function digestOfCode(...entryPoints: string[]): Promise<string> {
  const { outputFiles } = await build({
    entryPoints,
    bundle: true,
    minify: true,
    legalComments: "none",
    platform: "node",
    format: "esm",
    outdir: "unused",
    write: false,
    external: ["*/versions.ts", "parquet-wasm"],
  });
  return hash("sha256", outputFiles.map(({ text }) => text).join("")).slice(0, 16);
}

/** Writes `shared/generated/`: the compiled kernels as text, so that every bundle carries them, and the versions. */
export async function generate(): Promise<void> {
  const { version } = JSON.parse(readFileSync("package.json", "utf8"));
  const write = (file: string, constants: Record<string, string>, code = ""): void => {
    const lines = Object.entries(constants).map(([name, value]) => `export const ${name}: string = "${value}";\n`);
    writeFileSync(`shared/generated/${file}`, lines.join("") + code);
  };
  mkdirSync("shared/generated", { recursive: true });
  write("kernels.ts", { KERNELS_BASE64: Buffer.from(await compileKernels()).toString("base64") }, kernelBindings());
  write("versions.ts", {
    VERSION: version,
    // In the name of every task's result.
    ENGINE_VERSION: await digestOfCode("shared/workflow/fit.ts"),
    // In the names of batches and of whole runs, so that a change to a table's layout or to the report fits nothing again.
    OUTPUT_VERSION: await digestOfCode(...["orient", "encode", "reduce"].map((stage) => `shared/workflow/${stage}.ts`)),
  });
}

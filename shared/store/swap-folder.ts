// Replaces a folder in one step: its next version is built beside it, and the two then trade names.

import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { mapConcurrently } from "../concurrency.ts";
import { flushFiles } from "./flush.ts";
import type { OwnedFiles } from "./store.ts";
import { codeOf, isMissing } from "./system-errors.ts";

/** `node:fs` has no call for this, so it is the system's own: renameat2 on Linux, and renameatx_np on macOS. */
function exchangeAtOnce(a: string, b: string): boolean {
  const [name, workingFolder] = process.platform === "darwin" ? ["renameatx_np", -2] : ["renameat2", -100];
  const EXCHANGE = 2;
  const { emitWarning } = process;
  try {
    // Loading the module warns that it is experimental, which a user could do nothing about.
    process.emitWarning = () => {};
    const { dlopen } = process.getBuiltinModule("node:ffi");
    using library = dlopen(null, { [name]: { arguments: ["i32", "string", "i32", "string", "u32"], return: "i32" } });
    return library.functions[name](workingFolder, a, workingFolder, b, EXCHANGE) === 0;
  } catch {
    return false;
  } finally {
    process.emitWarning = emitWarning;
  }
}

/** `.latest-<process id>-<random>`, for `latest/`. */
const spareName = (folder: string): string => `.${basename(folder)}-${process.pid}-${randomUUID()}`;

/** Gives `to` each entry of `from` that is not owned and that it lacks. Files are linked, so they stay the same files. */
function carryOver(from: string, to: string, owned: string[], within = ""): void {
  for (const entry of fs.readdirSync(join(from, within), { withFileTypes: true })) {
    const name = within + entry.name;
    const [source, target] = [join(from, name), join(to, name)];
    const isThere = fs.lstatSync(target, { throwIfNoEntry: false }) !== undefined;
    if (entry.isDirectory()) {
      if (!isThere) fs.mkdirSync(target);
      carryOver(from, to, owned, `${name}/`);
      const wasOnlyOwned = owned.some((file) => file.startsWith(`${name}/`)) && fs.readdirSync(target).length === 0;
      if (wasOnlyOwned) fs.rmdirSync(target);
      else fs.chmodSync(target, fs.statSync(source).mode);
    } else if (!isThere && !owned.includes(name)) {
      if (entry.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(source), target);
      else fs.linkSync(source, target);
    }
  }
}

/**
 * Removes the spare folder of a swap. If the swap took place, that is the old version, and what a user has written there
 * since goes to the new one. A spare's name ends in the inode of the version that was built, which tells the two apart.
 */
async function discard(root: string, spare: string, folder: string, owned: OwnedFiles): Promise<void> {
  const [path, target] = [join(root, spare), join(root, folder)];
  const built = /-(\d+)\.built$/.exec(spare)?.[1];
  if (built && built !== `${fs.statSync(path, { bigint: true }).ino}`) {
    const files = await owned(`${spare}/`);
    fs.mkdirSync(target, { recursive: true });
    carryOver(path, target, files);
    // Renamed first, so that a removal which is cut short is never mistaken for a user's files.
    fs.renameSync(path, `${path}.spent`);
    fs.rmSync(`${path}.spent`, { recursive: true, force: true });
  } else fs.rmSync(path, { recursive: true, force: true });
}

/** As `Disk.swap` describes it. */
export async function swapFolder(
  root: string,
  folder: string,
  files: [from: string, name: string][],
  owned: OwnedFiles,
  copy: (from: string, path: string) => Promise<void>,
): Promise<boolean> {
  const target = join(root, basename(folder));
  fs.mkdirSync(target, { recursive: true });
  const before = fs.lstatSync(target);
  // A link or a mount point leads somewhere that the user chose.
  if (!before.isDirectory() || before.dev !== fs.statSync(root).dev) return false;
  let spare = spareName(folder);
  const pathOf = (name = ""): string => join(root, spare, name);
  fs.mkdirSync(pathOf());
  try {
    for (const [, name] of files) fs.mkdirSync(dirname(pathOf(name)), { recursive: true });
    await mapConcurrently(files, 4, ([from, name]) => copy(from, pathOf(name)));
    await flushFiles(
      root,
      files.map(([, name]) => join(spare, name)),
    );
    fs.chmodSync(pathOf(), before.mode);
    try {
      carryOver(target, pathOf(), await owned(folder));
      const built = `${spare}-${fs.statSync(pathOf(), { bigint: true }).ino}.built`;
      fs.renameSync(pathOf(), join(root, built));
      spare = built;
      if (!exchangeAtOnce(pathOf(), target)) spare = exchangeInTwoSteps(root, spare, target);
    } catch (error) {
      if (CANNOT_SWAP.includes(codeOf(error))) return false;
      throw error;
    }
    await flushFiles(root, ["."]);
    return true;
  } finally {
    await discard(root, spare, folder, owned);
  }
}

/** A file system without hard links, or a folder that is mounted or held open. */
const CANNOT_SWAP = ["EPERM", "EACCES", "EXDEV", "EBUSY", "ENOTSUP", "EMLINK"];

/** For a moment there is no folder, but there is never a mix of two. Returns the name of the old version. */
function exchangeInTwoSteps(root: string, spare: string, target: string): string {
  const aside = spare.replace(/-(\d+\.built)$/, "-old-$1");
  fs.renameSync(target, join(root, aside));
  fs.renameSync(join(root, spare), target);
  return aside;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** A process id may be another machine's, or have been given out again, so a spare also expires. */
const SPARE_HOURS = 24;

/** As `Disk.recover` describes it. */
export async function recoverFolder(root: string, folder: string, owned: OwnedFiles): Promise<void> {
  const pattern = new RegExp(`^\\.${basename(folder)}-(\\d+)-[0-9a-f-]{36}(.*)$`);
  for (const name of fs.existsSync(root) ? fs.readdirSync(root) : []) {
    const [, pid, ending] = pattern.exec(name) ?? [];
    const changed = pid && fs.statSync(join(root, name), { throwIfNoEntry: false })?.ctimeMs;
    if (!changed || (isRunning(Number(pid)) && Date.now() - changed < SPARE_HOURS * 3_600_000)) continue;
    // Taken under a new name, so that if its maker does live, it fails rather than swap in half a folder.
    const taken = spareName(folder) + ending;
    try {
      fs.renameSync(join(root, name), join(root, taken));
    } catch (error) {
      if (isMissing(error)) continue;
      throw error;
    }
    await discard(root, taken, folder, owned);
  }
}

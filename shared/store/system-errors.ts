import { getSystemErrorMap } from "node:util";
import { InputError, StorageError } from "../errors.ts";

/** The user's own mistakes, which no retry can cure. */
const BAD_PATHS: Record<string, string> = {
  ENOTDIR: "a part of that path is a file, not a folder. Choose another location",
  EEXIST: "a part of that path is a file, or a link that leads nowhere. Choose another location",
  EISDIR: "it is a folder. Give the name of a file",
  ENAMETOOLONG: "a name in that path is too long. Choose a shorter one",
  ELOOP: "its links lead in a circle. Mend them, or choose another location",
};

const ADVICE: Record<string, string> = {
  ENOSPC: "the disk is full. Free some space, as `factorfold prune` does, and run again; finished tasks are kept",
  EDQUOT: "the disk quota is used up. Free some space and run again; finished tasks are kept",
  EACCES: "permission was denied. Choose a location that you may use",
  EPERM: "permission was denied. Choose a location that you may use",
  EROFS: "the file system is read-only. Choose a location that you may write to",
  EPIPE: "its reader closed the pipe early",
  EMFILE: "too many files are open. Raise `ulimit -n`",
};

export const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? "";
export const isMissing = (error: unknown): boolean => ["ENOENT", "ENOTDIR"].includes(codeOf(error));

/** An error of the operating system in plain words. Any other is returned as it is. */
export function explained(error: unknown, aim: string): unknown {
  if (!(error instanceof Error && "syscall" in error)) return error;
  const code = codeOf(error);
  if (code in BAD_PATHS) return new InputError(`Could not ${aim}: ${BAD_PATHS[code]}.`, { cause: error });
  const described = getSystemErrorMap().get(Number((error as NodeJS.ErrnoException).errno))?.[1] ?? "it failed";
  const reason = ADVICE[code] ?? `${described}. Check that location, or choose another`;
  return new StorageError(`Could not ${aim}: ${reason}.`, { cause: error });
}

import { rename, rm } from "node:fs/promises";

interface EarlyCopy {
  /** Of the file that it stands for. Undefined once it has been taken. */
  version?: string;
  /** How many of its first bytes are that file's. */
  length: number;
  path: string;
  /** Resolves to whether it was made. */
  made: Promise<boolean>;
}

const succeeds = async (work: Promise<unknown>): Promise<boolean> =>
  (await Promise.allSettled([work]))[0].status === "fulfilled";

/**
 * Copies that are made before they are asked for, so that the disk works while the cores do. Nothing depends on them:
 * one that fails is not offered, and one of a file that has since changed is never asked for.
 */
export class EarlyCopies {
  private copies: EarlyCopy[] = [];

  /** They are made one at a time, since the disk is the limit. */
  add(version: string, length: number, path: string, make: () => Promise<void>): void {
    const { copies } = this;
    const made = Promise.resolve(copies.at(-1)?.made).then(async () => {
      const isMade = copies === this.copies && (await succeeds(make()));
      if (!isMade || copies !== this.copies) await succeeds(rm(path));
      return isMade;
    });
    copies.push({ version, length, path, made });
  }

  /** Moves a copy of this version to `path`, and returns how many of its bytes are right: 0 if there is none. */
  async take(version: string, path: string): Promise<number> {
    const copy = this.copies.find((one) => one.version === version);
    if (!copy) return 0;
    copy.version = undefined;
    return (await copy.made) && (await succeeds(rename(copy.path, path))) ? copy.length : 0;
  }

  /** A new file starts with so many bytes of an old one, so the copies that are left of the old stand for the new. */
  passOn(oldVersion: string, version: string, length: number): void {
    for (const copy of this.copies) if (copy.version === oldVersion) Object.assign(copy, { version, length });
  }

  /** A copy that is under way cannot be stopped. It loses its name at once, in case the process is about to be. */
  async drop(): Promise<void> {
    const { copies } = this;
    this.copies = [];
    await Promise.allSettled(copies.flatMap(({ path, made }) => [rm(path), made]));
  }
}

/** A file up to this size takes one request. A larger one is read in ranges. */
export const READ_BYTES = 2 ** 25;

export interface InputFile {
  /** For messages. */
  location: string;
  /** Inside the folder or archive, with `/` between its parts; or the name of a lone file. */
  path: string;
  /** Whether it is one of a folder's or an archive's files. */
  isPart: boolean;
  size: number;
  /** `room` is as a store takes it. */
  read(start: number, end: number, room?: Uint8Array): Promise<Uint8Array>;
}

export type Place = Pick<InputFile, "location" | "path" | "isPart">;

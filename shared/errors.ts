/** The base of every error that factorfold raises on purpose. Its message is written for the user. */
export class FactorfoldError extends Error {
  override name = "FactorfoldError";
}

/** A mistake in a file or an option. The message names the cause and the fix; trying again cannot help. */
export class InputError extends FactorfoldError {
  override name = "InputError";
}

/** A fold whose fit could not be verified. Nothing of that fold is stored. */
export class ConvergenceError extends FactorfoldError {
  override name = "ConvergenceError";
}

/** Storage failed or refused: a full disk, a denied request, a service that stayed down. */
export class StorageError extends FactorfoldError {
  override name = "StorageError";
}

/** There is no object at `location`. */
export class MissingObjectError extends StorageError {
  override name = "MissingObjectError";
  readonly location: string;

  constructor(location: string) {
    super(`${location} does not exist.`);
    this.location = location;
  }
}

/** The version of an object that was being read has been replaced and is gone. */
export class ChangedObjectError extends StorageError {
  override name = "ChangedObjectError";
  readonly location: string;

  constructor(location: string) {
    super(`${location} was overwritten while it was being read. Run again once the writer has finished.`);
    this.location = location;
  }
}

/** The message of anything thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

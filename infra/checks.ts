import { InputError } from "../shared/errors.ts";
import { suggest } from "../shared/job/suggest.ts";

/** Props may come from cdk.json, where no compiler sees a mistyped name. */
export function checkNames<T extends object>(props: T, names: (keyof T & string)[]): void {
  const unknown = Object.keys(props).find((key) => !names.some((name) => name === key));
  if (unknown)
    throw new InputError(`There is no prop "${unknown}".${suggest(unknown, names)} There are ${names.join(", ")}.`);
}

export function checkRange(name: string, value: number, min: number, max: number): void {
  if (Number.isInteger(value) && value >= min && value <= max) return;
  throw new InputError(`${name} must be a whole number from ${min} to ${max}, not ${JSON.stringify(value)}.`);
}

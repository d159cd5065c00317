// The signals of a user's file on one date, as they are and net of a fold's factors.

import { type Indexes, lazy, type Vector } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { filled, pick, presence, reciprocal, sum, zeroGaps } from "../linalg/elements.ts";
import { addScaled, multiply, norm, normalize, scale } from "../linalg/vector.ts";
import type { Exposures, Signal } from "./model.ts";
import { along, fitCrossSection } from "./regression.ts";

/** Gives a x less its least-squares fit on the exposures and on a, over the assets that have x, divided by a. */
function neutralizer({ exposures, multiplier = filled(exposures.columns, 1) }: Exposures): (x: Vector) => Signal {
  const regressors = new Dense(exposures.rows + 1, exposures.columns);
  regressors.values.set(exposures.values);
  normalize(scale(1, multiplier, regressors.row(exposures.rows)));
  const inverse = reciprocal(multiplier);
  const basisOfAll = lazy(() => fitCrossSection(regressors, multiplier).basis);
  return (x) => {
    const count = sum(presence(x));
    const basis = count === x.length ? basisOfAll() : fitCrossSection(regressors, x).basis;
    // The fit takes off any constant. Taking off the mean first keeps the digits of a signal with a large one.
    const mean = sum(zeroGaps(x)) / count;
    const values = addScaled(filled(x.length, -mean), 1, x);
    const size = norm(zeroGaps(values)) / Math.sqrt(count) + 1e-6 * Math.abs(mean);
    const fitted = along(basis, multiply(values, multiplier));
    return { values: addScaled(values, -1, multiply(fitted, inverse, fitted)), scale: size };
  };
}

/** `given` is signals by the block's assets. With `exposures`, each signal is followed by its neutral form. */
export function ownSignals(given: Dense, assets: Indexes, exposures?: Exposures): Signal[] {
  const neutral = exposures && neutralizer(exposures);
  return Array.from({ length: given.rows }).flatMap((_, signal) => {
    // They are exact, so only equal values are tied.
    const raw = { values: pick(given.row(signal), assets), scale: 0 };
    return neutral ? [raw, neutral(raw.values)] : raw;
  });
}

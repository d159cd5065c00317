import { KERNELS_BASE64 } from "../generated/kernels.ts";

/** A byte offset into `memory`. */
export type At = number;

/** The exports of `kernels/`, where each is described. */
interface Kernels {
  dot(x: At, y: At, n: number): number;
  addScaled(y: At, alpha: number, x: At, n: number): void;
  scale(out: At, alpha: number, x: At, n: number): void;
  multiply(out: At, x: At, y: At, n: number): void;
  scatter(out: At, index: At, weight: At, x: At, n: number): void;
  gather(out: At, index: At, weight: At, x: At, n: number): void;
  setBytes(address: At, value: number, bytes: number): void;
  noise(out: At, seed: number, n: number): void;
  map(out: At, operation: number, x: At, n: number): void;
  fill(out: At, value: number, n: number): void;
  sum(x: At, n: number): number;
  countOutside(x: At, low: number, high: number, n: number): number;
  largest(x: At, n: number): number;
  equal(a: At, b: At, bytes: number): 0 | 1;
  pick(out: At, index: At, x: At, n: number): void;
  place(out: At, index: At, x: At, n: number): void;
  placeFinite(out: At, index: At, x: At, n: number): number;
  select(out: At, index: At, x: At, bound: number, inclusive: number, n: number): number;
  support(out: At, x: At, n: number): number;
  pickShifted(out: At, gaps: At, index: At, x: At, shift: At, n: number): number;
  tally(sums: At, index: At, x: At, n: number): void;
  sumColumns(out: At, a: At, rows: number, n: number): void;
  compound(growth: At, a: At, rows: number, n: number): void;
  roundGains(x: At, among: At, precision: number, n: number): void;
  hasRepeat(x: At, y: At, n: number, table: At, bits: number): 0 | 1;
  lookUp(out: At, codes: At, table: At, n: number): void;
  unpackRuns(out: At, bytes: At, size: number, width: number, n: number): 0 | 1;
  findRuns(out: At, codes: At, n: number): number;
  orderCodes(out: At, codes: At, size: number, n: number, counts: At): void;
  largestCode(codes: At, n: number): number;
  sliceOffsets(out: At, starts: At, index: At, n: number): void;
  copySlices(out: At, offsets: At, bytes: At, starts: At, index: At, n: number): void;
  numberSlices(
    numbers: At,
    starts: At,
    bytes: At,
    size: number,
    width: number,
    n: number,
    table: At,
    bits: number,
  ): number;
  addRow(state: At, stride: number, values: At, row: number): void;
  removeRow(state: At, stride: number, values: At): void;
  settle(state: At, stride: number, window: At, rows: number, width: number, isNew: number): void;
  invertResolvent(out: At, d: At, n: number, largest: number, level: number, guess: number): number;
  inflate(out: At, squares: At, leverage: At, least: number, weight: number, n: number): void;
  orthogonalize(x: At, basis: At, count: number, n: number, scratch: At): number;
  extendBasis(basis: At, count: number, image: At, beta: number, alpha: At, n: number, scratch: At): number;
  orthogonalizeRows(a: At, lengths: At, rows: number, n: number): void;
  demote(out: At, stride: number, x: At, n: number): void;
  demotePacked(out: At, a: At, top: At, l: At, n: number): void;
  singleSymmetricProduct(y: At, a: At, x: At, n: number, scratch: At): void;
  singleNormalProduct(y: At, a: At, x: At, rows: number, n: number, scratch: At): void;
  multiplyMatrices(out: At, a: At, b: At, rows: number, inner: number, n: number): void;
  transpose(out: At, a: At, rows: number, n: number): void;

  project(out: At, a: At, x: At, rows: number, n: number): void;
  combine(y: At, alpha: number, a: At, w: At, rows: number, n: number): void;
  normalProduct(y: At, a: At, x: At, rows: number, n: number, scratch: At): void;
  multiplyTransposed(out: At, a: At, b: At, rows: number, count: number, n: number): void;
  normalProducts(out: At, a: At, b: At, rows: number, count: number, n: number, scratch: At): void;
  rowSquares(squares: At, dots: At, a: At, terms: At, rows: number, n: number): void;

  symmetricProduct(y: At, a: At, x: At, n: number): void;
  sparseSymmetricProducts(y: At, a: At, x: At, spans: At, count: number, n: number): void;
  addOuterProducts(a: At, left: At, right: At, count: number, n: number): void;
  updateRow(a: At, row: number, keep: number, alpha: number, x: At): void;
  updateColumn(a: At, column: number, keep: number, alpha: number, x: At, n: number): void;
  addBilinear(out: At, a: At, b: At, c: At, e: At, d: At, n: number): void;

  productTriangle(out: At, a: At, b: At, rows: number, n: number): void;
  unfold(out: At, triangle: At, fallback: number, n: number): void;
  factorize(a: At, n: number): void;
  solve(factor: At, b: At, n: number): number;
  solveInSpan(solutions: At, slopes: At, problems: At, g: At, count: number, k: number, n: number, scratch: At): number;

  forward(out: At, w: At, a: At, units: number, inputs: number, n: number): void;
  backward(a: At, w: At, slopes: At, units: number, inputs: number, n: number): void;
  addGradient(gradient: At, slopes: At, a: At, units: number, inputs: number, n: number): void;
  readOut(errors: At, v: At, a: At, targets: At, units: number, n: number): number;
  readBack(errors: At, v: At, a: At, units: number, n: number): void;

  tridiagonalValues(diagonal: At, squares: At, n: number): 0 | 1;
  tridiagonalVectors(out: At, diagonal: At, off: At, values: At, count: number, n: number, scratch: At): void;
  sort(keys: At, order: At, values: At, n: number, scratch: At): number;
  placesInRows(out: At, a: At, rows: number, n: number, scratch: At): void;
  scaledRanks(out: At, places: At, among: At, rows: number, n: number, scratch: At): void;
  groupRanks(out: At, ranks: At, among: At, count: number, groups: number, n: number): void;
  countMoves(out: At, before: At, now: At, groups: number, n: number): void;
  placeIndexes(out: At, index: At, x: At, n: number): void;
  narrow(out: At, x: At, n: number): void;
  widen(out: At, x: At, n: number): void;
  magnitudeKeys(out: At, x: At, count: number, n: number): void;
  rank(out: At, keys: At, order: At, count: number, among: At, tie: number, n: number, scratch: At): number;
}

/** One for each thread. It is `shared` only because views of a shared memory stay valid when it grows. */
export const memory = new WebAssembly.Memory({ initial: 64, maximum: 65536, shared: true });

const compiled = new WebAssembly.Module(Uint8Array.fromBase64(KERNELS_BASE64));

/** A copy, since V8 looks up the properties of the exports object slowly. */
export const kernels = {
  ...new WebAssembly.Instance(compiled, { env: { memory } }).exports,
} as unknown as Kernels;

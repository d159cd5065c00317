import { meanOf } from "../columns.ts";
import { icStatistics } from "./ic-statistics.ts";

/** One strategy's rows. */
export interface TrackRecord {
  gross: Float64Array;
  turnover: Float64Array;
  net: Float64Array;
}

/** After costs, where the name does not say otherwise. NaN is what these rows do not define. */
export interface Performance {
  annualReturn: number;
  annualVolatility: number;
  sharpeGross: number;
  sharpeNet: number;
  t: number;
  p: number;
  annualTurnover: number;
  /** The cost, in basis points, at which the mean return would be 0. */
  breakEvenBps: number;
  maxDrawdown: number;
}

/** What 1 has grown to after each row. Once it is all lost, it stays lost. */
export function growthOf(returns: Float64Array): Float64Array {
  let value = 1;
  return returns.map((gain) => {
    value *= Math.max(0, 1 + gain);
    return value;
  });
}

/** After each row, the share of the highest value so far that has been lost. */
export function drawdownsOf(returns: Float64Array): Float64Array {
  let peak = 1;
  return growthOf(returns).map((value) => {
    peak = Math.max(peak, value);
    return 1 - value / peak;
  });
}

function spreadOf(values: Float64Array, mean: number): number {
  let squares = 0;
  for (let i = 0; i < values.length; i++) squares += (values[i] - mean) ** 2;
  return Math.sqrt(squares / (values.length - 1));
}

export function performanceOf({ gross, turnover, net }: TrackRecord, rowsPerYear: number): Performance {
  const [meanGross, meanTurnover, meanNet] = [gross, turnover, net].map(meanOf);
  const [root, spread] = [Math.sqrt(rowsPerYear), spreadOf(net, meanNet)];
  const { t, p } = icStatistics(net, 1);
  return {
    annualReturn: meanNet * rowsPerYear,
    annualVolatility: spread * root,
    sharpeGross: (meanGross / spreadOf(gross, meanGross)) * root,
    sharpeNet: (meanNet / spread) * root,
    t,
    p,
    annualTurnover: meanTurnover * rowsPerYear,
    breakEvenBps: (1e4 * meanGross) / meanTurnover,
    maxDrawdown: drawdownsOf(net).reduce((most, lost) => Math.max(most, lost), 0),
  };
}

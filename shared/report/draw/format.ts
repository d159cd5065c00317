import { grouped } from "../../text.ts";

/** Writes a figure. What is not defined is a dash, never a zero. */
export type NumberFormat = (value: number | null | undefined) => string;

function formatWith(write: (size: number) => string): NumberFormat {
  return (value) => {
    if (typeof value !== "number" || !Number.isFinite(value)) return "–";
    const size = write(Math.abs(value));
    return value < 0 && /[1-9]/.test(size) ? `−${size}` : size;
  };
}

export const decimals = (digits: number, times = 1): NumberFormat =>
  formatWith((size) => (times * size).toFixed(digits));
export const percents = (digits: number): NumberFormat => formatWith((size) => `${(100 * size).toFixed(digits)}%`);
export const whole: NumberFormat = formatWith((size) => grouped(Math.round(size)));
export const basisPoints: NumberFormat = decimals(1, 1e4);

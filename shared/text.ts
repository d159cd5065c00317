/** `1,234,567`. `toLocaleString` does the same, after 8 ms of loading locales. */
export const grouped = (count: number): string => `${count}`.replace(/\B(?=(\d{3})+$)/g, ",");

/** `1 row` or `2,520 rows`. */
export const counted = (count: number, noun: string): string => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share: number, digits = 0): string => `${(100 * share).toFixed(digits)}%`;

import type { Segment, StoredRange } from "./store.ts";

export const lengthOf = (segment: Segment): number =>
  segment instanceof Uint8Array ? segment.length : segment.end - segment.start;

function slice(segment: Segment, start: number, end: number): Segment {
  if (segment instanceof Uint8Array) return segment.subarray(start, end);
  return { ...segment, start: segment.start + start, end: segment.start + end };
}

/** Whether S3 can make this part by itself. It copies ranges only of objects over the least size of a part. */
export function isCopied(part: Segment[], least: number): part is [StoredRange] {
  return part.length === 1 && !(part[0] instanceof Uint8Array) && lengthOf(part[0]) > least;
}

/**
 * Cuts segments into the parts of a multipart upload, each but the last of at least `least` bytes. A long range makes
 * parts of its own, of about `most` bytes. Short ones are gathered, and topped up from what follows them.
 */
export function uploadParts(segments: Segment[], least: number, most: number): Segment[][] {
  const parts: Segment[][] = [];
  let lacking = 0;
  for (const segment of segments) {
    const length = lengthOf(segment);
    for (let start = 0, end = 0; start < length; start = end) {
      if (lacking === 0) parts.push([]);
      const whole = length - start < most + least ? length : start + most;
      end = lacking > 0 ? Math.min(length, start + lacking) : whole;
      parts[parts.length - 1].push(slice(segment, start, end));
      lacking = Math.max(0, (lacking || least) - (end - start));
    }
  }
  return parts;
}

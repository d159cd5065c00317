/** Memory of its own that holds whatever was there before, which spares a pass over it. */
export const uncleared = (length: number): Uint8Array<ArrayBuffer> =>
  new Uint8Array(Buffer.allocUnsafeSlow(length).buffer);

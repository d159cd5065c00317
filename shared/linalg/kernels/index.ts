// AssemblyScript, compiled to WebAssembly SIMD. A `usize` is a byte address, and an array holds f64 unless it says so.
export * from "./cholesky";
export * from "./codes";
export * from "./dense";
export * from "./elements";
export * from "./layers";
export * from "./moments";
export * from "./orthogonal";
export * from "./packed";
export * from "./places";
export * from "./ranks";
export * from "./resolvent";
export * from "./row-squares";
export * from "./single";
export * from "./slices";
export * from "./sort";
export * from "./tridiagonal";
export * from "./vector";

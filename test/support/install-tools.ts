import { tool } from "../../scripts/conda.ts";

/** Before a lane's files start, so that no two of them install the same programs at once. */
export function setup({ name }) {
  if (name === "reference" || name === "cloud") tool("cloud", "python");
  if (name === "reference" || name === "package") tool("python", "python");
}

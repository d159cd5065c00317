import * as z from "zod";
import { jobSchema } from "../shared/job/schema.ts";
import { TABLES } from "../shared/tables/index.ts";

/** For editors. A job file may leave the panel to the command line, and may name this schema. */
export function jobJsonSchema(): object {
  const { panel, tables } = jobSchema.shape;
  const names = z.enum([...TABLES.map(({ name }) => name), "report"].flatMap((name) => [name, `+${name}`]));
  const file = jobSchema.extend({
    $schema: z.string().optional(),
    panel: panel.optional(),
    tables: z
      .array(names)
      .min(1)
      .optional()
      .describe(tables.description ?? ""),
  });
  return { title: "A factorfold job", ...z.toJSONSchema(file, { io: "input" }) };
}

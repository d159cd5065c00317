import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./cli.ts";

export const pageText = (page) => readFileSync(join(ROOT, page), "utf8");

/** A page's code blocks in one language. */
export const blocksOf = (page, language) =>
  [...pageText(page).matchAll(/^```(\w*)\n(.*?)^```/gms)]
    .filter((match) => match[1] === language)
    .map((match) => match[2]);

/** Its `factorfold` commands that need no AWS account, each on one line. */
export const commandsOf = (page) =>
  blocksOf(page, "sh")
    .flatMap((block) => block.replace(/\\\n\s*/g, "").split("\n"))
    .filter((line) => /^(npx )?factorfold /.test(line) && !/--cloud|factorfold (status|resume)|s3:\/\//.test(line));

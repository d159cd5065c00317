import { columnsOf } from "../columns.ts";
import { IpcaFit } from "../models/conditional/ipca.ts";
import { pastNames } from "../models/conditional/past-characteristics.ts";
import type { Measure } from "./measure.ts";
import type { Table } from "./table.ts";

/** For each kept component, its loading on each characteristic and then on the constant. */
const mapMeasure: Measure = {
  name: "characteristic_loadings",
  start: (tape) => ({
    fold({ fit }) {
      if (fit instanceof IpcaFit) tape.append(fit.loadings.values);
    },
  }),
};

export const characteristicLoadings: Table = {
  name: "characteristic_loadings",
  about: "IPCA's map from ranked characteristics to exposures.",
  columns: () => columnsOf({ as_of: "time", characteristic: "text", component: "int", loading: "float" }),
  key: ["as_of", "characteristic", "component"],
  knownAt: { column: "as_of" },
  reported: "last-fold",
  unavailable: ({ method }) => (method === "ipca" ? undefined : "it needs --method ipca"),
  measures: () => [mapMeasure],
  assemble(rows, { job, labels, characteristicNames }) {
    const names = job.characteristics ? characteristicNames : pastNames(job);
    let constant = "constant";
    while (names.includes(constant)) constant = `(${constant})`;
    const codes = [...names, constant].map((name) => labels.codeOf(name));
    return {
      fold(fold) {
        const loadings = fold.read(mapMeasure).take();
        for (const [i, code] of codes.entries()) {
          for (const k of fold.kept) rows.add(fold.asOf, code, k + 1, loadings[k * codes.length + i]);
        }
      },
    };
  },
};

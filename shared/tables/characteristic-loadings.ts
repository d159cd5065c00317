import { columnsOf } from "../columns.ts";
import { IpcaFit } from "../models/conditional/ipca.ts";
import { pastNames } from "../models/conditional/past-characteristics.ts";
import { recorder } from "../recording/recorder.ts";
import type { Table } from "../recording/table.ts";

/** For each kept component, its loading on each characteristic and then on the constant. */
const mapRecorder = recorder({
  name: "characteristic_loadings",
  fields: ["loadings"],
  start: (out) => ({
    fold({ fit }) {
      if (fit instanceof IpcaFit) out.loadings.append(fit.loadings.values);
    },
  }),
});

export const characteristicLoadings = {
  name: "characteristic_loadings",
  about: "IPCA's map from ranked characteristics to exposures.",
  columns: () => columnsOf({ as_of: "time", characteristic: "text", component: "int", loading: "float" }),
  key: ["as_of", "characteristic", "component"],
  knownAt: { column: "as_of" },
  reported: "last-fold",
  unavailable: ({ method }) => (method === "ipca" ? undefined : "it needs --method ipca"),
  recorders: [mapRecorder],
  assemble(rows, { job, labels, characteristicNames }) {
    const names = job.characteristics ? characteristicNames : pastNames(job);
    let constant = "constant";
    while (names.includes(constant)) constant = `(${constant})`;
    const codes = [...names, constant].map((name) => labels.codeOf(name));
    return {
      fold(fold) {
        const { loadings } = fold.read(mapRecorder);
        for (const [i, code] of codes.entries()) {
          for (const k of fold.kept) rows.add(fold.asOf, code, k + 1, loadings[k * codes.length + i]);
        }
      },
    };
  },
} satisfies Table;

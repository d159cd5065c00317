import type { JobInput } from "../../job/schema.ts";
import { MODELS } from "../../models/index.ts";
import type { RowName } from "../../panel/calendar.ts";
import { type Content, html } from "../draw/markup.ts";
import { wideFigure } from "../draw/page.ts";

type Terms = Record<string, string>;

/** Of a page about signals, with or without a model. */
export const signalTerms = (rowName: RowName): Terms => ({
  [rowName[0].toUpperCase() + rowName.slice(1)]:
    `${rowName === "row" ? "One time stamp" : "One date"} of the panel. Windows, steps, lags and horizons are counted in these.`,
  IC: "The rank correlation, across assets, of a signal with the returns that follow it. 0 is no skill, and 0.05 is good.",
  Horizon: `How many ${rowName}s of returns follow, and how often a strategy trades.`,
  "Adjusted p": "The chance of so strong a result by luck alone, allowing for how many things were tried.",
  "Sharpe ratio": "The mean return over its volatility, for a year.",
});

export function modelTerms({ method = "pca" }: Pick<JobInput, "method">, rowName: RowName): Terms {
  const { fixedLoadings } = MODELS[method];
  const factors: Terms = fixedLoadings
    ? {
        Component:
          "A direction in which the assets move together, with a fixed loading for each. One that is kept is a factor.",
        "Proximate factor": "A portfolio of a few assets that stands for a factor.",
        "Generalized correlation": "How much two sets of factors have in common, direction by direction. 1 is all.",
      }
    : {
        Factor: `A common return, estimated each ${rowName} from all the assets. Tables call it a component.`,
        Exposure: `How an asset moves with a factor. It is ${method === "ipca" ? "a weighted sum" : "a neural network's function"} of the asset's characteristics, and changes with them.`,
      };
  return {
    Fold: `One fit on a window of past ${rowName}s. It is judged only on those that come after, which is out of sample.`,
    ...factors,
    "Left-out R²":
      "The share of each asset's moves that the factors explain, when that asset takes no part in estimating their returns.",
    ...signalTerms(rowName),
  };
}

export function termsFigure(terms: Terms): Content {
  const lines = Object.entries(terms).map(([term, meaning]) => html`<p><b>${term}.</b> ${meaning}</p>`);
  return wideFigure("Terms", "", html`<div class="terms">${lines}</div>`);
}

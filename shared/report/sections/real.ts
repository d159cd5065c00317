import { categories } from "../draw/axes.ts";
import { MOST_CHARTS, panels, type Section, wideFigure } from "../draw/page.ts";
import { type LegendKey, legend, lineChart, stripChart } from "../draw/plot.ts";
import { BLUE, GREY, ORANGE } from "../draw/style.ts";
import { boundsFinding, convergenceFinding, varianceFinding } from "../findings.ts";
import { byFold, type Run } from "./run.ts";

const LINES: (LegendKey & { column: string })[] = [
  { column: "variance", name: "variance", colour: BLUE },
  { column: "robust_bound", name: "robust bound", colour: ORANGE },
  { column: "noise_bound", name: "Marchenko-Pastur bound", colour: GREY, dashed: true },
];

const STATES: LegendKey[] = [
  { name: "not kept", colour: "var(--rule)" },
  { name: "kept, not shown to be real", colour: "var(--pale)" },
  { name: "kept and over the robust bound", colour: BLUE },
];

export function real(run: Run): Section {
  const { job, summary, folds } = run;
  const heading = { title: "Are they real?", topic: "real" as const };
  const findings = [boundsFinding(summary), varianceFinding(summary), convergenceFinding(summary)];
  if (summary.passing.bound === null) {
    const why = `--method ${job.method} has no noise bound, so its factors can be judged only by how they do out of sample.`;
    return { ...heading, findings: [why, ...findings] };
  }
  // Each is by component, then by fold.
  const [kept, ...series] = ["kept", ...LINES.map(({ column }) => column)].map((column) => [
    ...byFold(run, "components", column).values(),
  ]);
  const [variance, robust] = series;
  const [unit, times] =
    job.scale !== "covariance"
      ? ["variance (one asset = 1)", 1]
      : summary.isLevels
        ? ["variance, in the data's units squared", 1]
        : ["variance, %²", 1e4];
  const scree = lineChart({
    x: categories(
      summary.components.map(({ component }) => component),
      "component",
    ),
    unit,
    times,
    log: true,
    lines: LINES.map((key, line) => ({ ...key, values: series[line].map((values) => values[folds.count - 1]) })),
  });
  const states = kept.map((mask, k) => mask.map((isKept, i) => isKept * (variance[k][i] > robust[k][i] ? 2 : 1)));
  const history = (k: number) => {
    const lines = LINES.map((key, line) => ({ ...key, values: series[line][k] }));
    return folds.count > 1 && lineChart({ x: folds, unit, times, lines, small: true });
  };
  const mask = wideFigure(
    "The mask through time",
    `Which components each fold kept, under --noise ${job.noise}. Portfolios and signals are made from kept components only.`,
    folds.count > 1 && stripChart(folds, "component", STATES, states),
    "components",
  );
  const variances = wideFigure(
    "Variance against the bounds",
    "A real component stays over the robust bound as the window moves. Each panel has its own scale.",
    panels(
      kept.slice(0, MOST_CHARTS).map((_, k) => [`Component ${k + 1}`, history(k)]),
      legend(LINES),
    ),
    "components",
  );
  return {
    ...heading,
    findings,
    lead: wideFigure(
      `Scree on ${summary.folds.last}`,
      "Noise alone can reach the bounds. Only a component over the robust one counts as real.",
      scree,
      "components",
    ),
    details: { label: "Each component through time", figures: [mask, variances] },
  };
}

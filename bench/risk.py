"""Scores a run's `risk` table beside three other forecasts of the covariance matrix, and prints a JSON table.

    python risk.py RETURNS.parquet OUT

Every 21 rows, each forecast uses the last 504, for the assets that have them all, and meets the next 21.
"""
import json
import sys
import time

import numpy as np
import pandas as pd
from scipy.linalg import cho_solve, solve_triangular
from scipy.signal import lfilter
from sklearn.covariance import ledoit_wolf

WINDOW, STEP = 504, 21


def nonlinear(x):
    """Ledoit and Wolf's quadratic-inverse shrinkage (2022). It needs more rows than assets."""
    ratio = x.shape[1] / (len(x) - 1)
    spectrum, basis = np.linalg.eigh(np.cov(x, rowvar=False))
    bandwidth = (ratio**2 / x.shape[1]) ** 0.35
    theta = np.mean(1 / (1 - 1j * bandwidth - np.outer(spectrum, 1 / spectrum)), axis=0)
    cleaned = spectrum / np.abs(1 + ratio * (theta - 1)) ** 2
    return basis @ np.diag(cleaned * spectrum.sum() / cleaned.sum()) @ basis.T


def with_recent_volatility(x):
    """The same for correlations. A variance is 80% an average with a half-life of 42 rows, and 20% the window's."""
    decay, level = 2 ** (-1 / 42), np.mean(x**2, axis=0, keepdims=True)
    recent = np.vstack([level, lfilter([1 - decay], [1, -decay], x**2, axis=0, zi=decay * level)[0]])
    volatility = np.sqrt(0.8 * recent + 0.2 * level)
    matrix = nonlinear(x / volatility[:-1])
    sizes = volatility[-1] / np.sqrt(matrix.diagonal())
    return sizes[:, None] * matrix * sizes


def scores(cases, forecast):
    earned, scaled, likelihoods, seconds = [], [], [], 0
    for past, future, drawn in cases:
        start = time.perf_counter()
        matrix = forecast(past)
        seconds += time.perf_counter() - start
        root = np.linalg.cholesky(matrix)
        safest = cho_solve((root, True), np.ones(len(root)))
        weights = np.column_stack([safest / safest.sum(), drawn])
        earned.append(future @ weights[:, 0])
        scaled.append(future @ weights / np.sqrt(np.sum(weights * (matrix @ weights), axis=0)))
        squares = np.mean(solve_triangular(root, future.T, lower=True) ** 2)
        likelihoods.append(-0.5 * (np.log(2 * np.pi) + squares) - np.mean(np.log(root.diagonal())))
    scaled = np.concatenate(scaled)
    return [100 * 252**0.5 * np.std(earned), np.std(scaled[:, 0]), np.std(scaled[:, 1:]), np.mean(likelihoods), seconds]


returns = pd.read_parquet(sys.argv[1]).set_index("date")
table = pd.read_parquet(sys.argv[2] + "/latest/risk").set_index(["as_of", "asset"])
random, cases = np.random.default_rng(0), []
for end in range(WINDOW, len(returns) - STEP + 1, STEP):
    past = returns.iloc[end - WINDOW : end].dropna(axis="columns")
    past = past.loc[:, past.std() > past.std().median() / 100]
    drawn = np.column_stack([0.1 * (random.permutation(past.shape[1]) < 10) for _ in range(50)])
    cases.append((past, returns[past.columns].iloc[end : end + STEP].fillna(0).to_numpy(), drawn))


def stored(past):
    specific, *exposures = table.loc[past.index[-1]].loc[past.columns].fillna(0).to_numpy().T
    return np.transpose(exposures) @ exposures + np.diag(specific)


FORECASTS = {
    "Ledoit-Wolf": lambda past: ledoit_wolf(past.to_numpy())[0],
    "Nonlinear shrinkage": lambda past: nonlinear(past.to_numpy()),
    "The same with recent volatility": lambda past: with_recent_volatility(past.to_numpy()),
    "factorfold": stored,
}
print(json.dumps({name: scores(cases, forecast) for name, forecast in FORECASTS.items()}))

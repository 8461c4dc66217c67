"""The tree prior of `fit(y, x)`: coverage, error and time, on cases outside its tuning set."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.model_selection import KFold
from statsmodels import datasets

import bayesnb as bn
from benchmarks.measuring import peak_bytes, report, seconds

Function = Callable[[Any], Any]

# The test functions of Donoho and Johnstone (1994).
_PLACES = np.array([0.1, 0.13, 0.15, 0.23, 0.25, 0.4, 0.44, 0.65, 0.76, 0.78, 0.81])
_JUMPS = np.array([4, -5, 3, -4, 5, -4.2, 2.1, 4.3, -3.1, 2.1, -4.2])
_HEIGHTS = np.array([4, 5, 3, 4, 5, 4.2, 2.1, 4.3, 3.1, 5.1, 4.2])
_WIDTHS = np.array([5, 5, 6, 10, 10, 30, 10, 10, 5, 8, 5]) / 1000
DONOHO_JOHNSTONE: dict[str, Function] = {
    "Blocks": lambda x: (x[:, None] > _PLACES) @ _JUMPS,
    "Bumps": lambda x: (1 + abs(x[:, None] - _PLACES) / _WIDTHS) ** -4 @ _HEIGHTS,
    "HeaviSine": lambda x: 4 * np.sin(4 * np.pi * x) - np.sign(x - 0.3) - np.sign(0.72 - x),
    "Doppler": lambda x: np.sqrt(x * (1 - x)) * np.sin(2.1 * np.pi / (x + 0.05)),
}
_OCTAVES = 2.0 ** np.arange(1, 15)
TRUTHS = DONOHO_JOHNSTONE | {
    "sine": lambda x: np.sin(2 * np.pi * x),
    "ramp": lambda x: x,
    "constant": lambda x: 0 * x,
    "jump": lambda x: 1.0 * (x > 1 / 3),
    "cusp": lambda x: np.sqrt(abs(x - 0.3)),
    "Weierstrass": lambda x: np.cos(np.pi * x[:, None] * _OCTAVES) @ _OCTAVES**-0.5,
}
REPLICATES = {100: 40, 1000: 20, 10_000: 6, 100_000: 3}
HALVING = bn.weights.geometric(0.5)


def run() -> None:
    simulated()
    discrete()
    real()
    speed()


def simulated() -> None:
    """Uniform x, noise N(0, 1), and truths scaled to a standard deviation of 3."""
    for size, replicates in REPLICATES.items():
        rows = {}
        for name, f in TRUTHS.items():
            # A line's points all err together, so its coverage needs many more data sets.
            count = replicates * (5 if name in ("ramp", "constant") else 1)
            trials = [_trial(f, size, np.random.default_rng([size, i])) for i in range(count)]
            error, old_error, noiseless, cover, old_cover, width = np.mean(
                [t[0] for t in trials], axis=0
            )
            excess = 1 / np.quantile(np.concatenate([t[1] for t in trials]), 0.95)
            rows[name] = old_error / error, cover, excess
            report(
                f"{name}, N = {size:,}",
                f"error {error:.3g} (report's prior {old_error:.3g}, noiseless {noiseless:.2g}); "
                f"covers {cover:.1%} ({old_cover:.0%}); "
                f"width {width:.3g}, {excess:.2f} times what 95% needs",
            )
        gains, covers, excesses = np.transpose([*rows.values()])
        figures = f"least {covers.min():.1%}, mean {covers.mean():.1%}; "
        figures += f"{_geometric_mean(excesses):.2f} times as wide as 95% needs"
        report(f"Coverage, N = {size:,}", figures, "90%", covers.min() >= 0.9)
        if target := {100: 2.5, 1000: 5}.get(size):
            gain = _geometric_mean(gains[: len(DONOHO_JOHNSTONE)])
            figures = f"{gain:.2f} times lower; on all the truths {_geometric_mean(gains):.2f}"
            report(f"Donoho-Johnstone error, N = {size:,}", figures, f"{target}", gain >= target)


def _trial(f: Function, size: int, rng: np.random.Generator) -> tuple[list[float], Any]:
    """Both priors' errors and coverage, our width, and our errors in half-widths.

    The third error is that of joining the true values of f at the covariates, with no noise.
    """
    scale = 3 / (f(np.linspace(0, 1, 10_001)).std() or 1)
    x, new = rng.random(size), (np.arange(500) + rng.random(500)) / 500
    y, truth = rng.normal(scale * f(x)), scale * f(new)
    fits = bn.fit(y, x), bn.fit(y, x, weights=HALVING, bounds=(0, 1))
    misses, bands = [abs(p.mean(new) - truth) for p in fits], [p.interval(new) for p in fits]
    misses.append(np.interp(new, np.sort(x), scale * f(np.sort(x))) - truth)
    width = bands[0].high - bands[0].low
    figures = [*(np.mean(miss**2) for miss in misses), *(_covers(b, truth) for b in bands)]
    return [*figures, width.mean()], 2 * misses[0] / width


def discrete() -> None:
    """Each truth is scaled to chances from 0.1 to 0.9, or to expected counts from 1 to 9."""
    new = (np.arange(100) + 0.5) / 100
    for model, scale in (bn.Binary(), 0.1), (bn.Poisson(), 1):
        for size, replicates in (100, 20), (1000, 10), (10_000, 3):
            covers = {}
            for name in ("sine", "ramp", "jump", "Blocks", "Weierstrass"):
                shares = []
                for i in range(replicates):
                    rng = np.random.default_rng([size, i])
                    x = rng.random(size)
                    f = TRUTHS[name](np.append(x, new))
                    f = scale * (1 + 8 * (f - f.min()) / np.ptp(f))
                    post = bn.fit(model.respond(f[:size], None, rng), x, model=model)
                    shares.append(_covers(post.interval(new), f[size:]))
                covers[name] = np.mean(shares)
            figures = ", ".join(f"{name} {share:.0%}" for name, share in covers.items())
            case = f"Coverage, {type(model).__name__}, N = {size:,}"
            report(case, figures, "90%", min(covers.values()) >= 0.9)


def real() -> None:
    """Five-fold squared error, as a share of the variance of y."""
    ratios = []
    for name, x, y in _real_data():
        x, y = np.asarray(x, float), np.asarray(y, float)
        guesses = np.empty((2, y.size))
        for train, test in KFold(5, shuffle=True, random_state=0).split(x):
            guesses[0, test] = bn.fit(y[train], x[train]).mean(x[test])
            guesses[1, test] = _gaussian_process(x[train], y[train], x[test])[0]
        ours, theirs = np.mean((guesses - y) ** 2, axis=1) / y.var()
        ratios.append(ours / theirs)
        figures = f"{ours:.3g}; Gaussian process {theirs:.3g}; ratio {ours / theirs:.2f}"
        report(f"{name}, N = {y.size}", figures)
    ratio = _geometric_mean(ratios)
    report("Held-out error over a Gaussian process's", f"{ratio:.3f}", "1.1", ratio <= 1.1)


def _real_data() -> Iterator[tuple[str, Any, Any]]:
    def table(name: str) -> Any:
        return getattr(datasets, name).load_pandas().data

    nile, engel = bn.datasets.nile(), bn.datasets.engel()
    yield "Nile", nile.year, nile.flow
    yield "Engel, in logs", np.log(engel.income), np.log(engel.food)
    measures, progression = load_diabetes(return_X_y=True)
    yield "diabetes on body mass", measures[:, 2], progression
    cancer, strikes, macro = table("cancer"), table("strikes"), table("macrodata")
    yield "cancers on population, in logs", np.log(cancer.population), np.log1p(cancer.cancer)
    yield "log strike length on output", strikes.iprod, np.log(strikes.duration)
    months = table("elnino").to_numpy()[:, 1:]
    yield "sea temperature on month", np.tile(np.arange(12), len(months)), months.ravel()
    yield "inflation on time", macro.index[1:], macro.infl[1:]
    yield "unemployment on time", macro.index, macro.unemp
    yield "sunspots on time", table("sunspots").YEAR, table("sunspots").SUNACTIVITY
    co2 = table("co2").reset_index(drop=True).dropna()[-520:]  # the dense process is slow
    yield "carbon dioxide, last ten years", co2.index, co2.co2


def _gaussian_process(x: Any, y: Any, new: Any, smoothness: Any = (0.5, 1.5, 2.5)) -> Any:
    """The mean and sd from the Matern kernel with the best marginal likelihood."""
    x, new = ((each[:, None] - x.min()) / np.ptp(x) for each in (x, new))
    kernels = [ConstantKernel() * Matern(0.1, nu=nu) + WhiteKernel(0.1) for nu in smoothness]
    with warnings.catch_warnings(action="ignore"):  # a scale may rightly run to its limit
        fits = [GaussianProcessRegressor(k, normalize_y=True).fit(x, y) for k in kernels]
    best = max(fits, key=lambda fit: fit.log_marginal_likelihood_value_)
    return best.predict(new, return_std=True)


def speed() -> None:
    """A fit, and intervals at 200 points."""
    rng, new = np.random.default_rng(0), np.linspace(0, 1, 200)
    x = rng.random(10**6)
    y = rng.normal(DONOHO_JOHNSTONE["HeaviSine"](x))
    ours, three, one = seconds(
        lambda: bn.fit(y[:1000], x[:1000]).interval(new),
        lambda: _gaussian_process(x[:1000], y[:1000], new),
        lambda: _gaussian_process(x[:1000], y[:1000], new, [1.5]),
        rounds=3,
    )
    figures = f"{ours * 1e3:.3g} ms; scikit-learn {three:.3g} s, {three / ours:.0f} times as long; "
    figures += f"with one kernel for three, {one / ours:.0f} times"
    report("Time, N = 1,000", figures, "100 times", three / ours >= 100)
    for case, responses in ("measurements", y), ("binary", y > 0):

        def job(responses: Any = responses) -> Any:
            return bn.fit(responses, x).interval(new)

        (time,), peak = seconds(job, rounds=1), peak_bytes(job)[1]
        met = time <= 10 and peak <= 1e9
        report(f"N = 1,000,000, {case}", f"{time:.2g} s, {peak / 1e6:.0f} MB", "10 s, 1 GB", met)


def _covers(band: Any, truth: Any) -> float:
    return float(np.mean((band.low <= truth) & (truth <= band.high)))


def _geometric_mean(values: Any) -> float:
    return float(np.exp(np.mean(np.log(values))))

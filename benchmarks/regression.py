"""Regression: fitting, simulating and importing, each beside what a user would otherwise run."""

import os
import subprocess
import sys
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
from scipy import special, stats

import bayesnb as bn
from benchmarks.measuring import compare, peak_bytes, report, seconds

ORDER = 24
WEIGHTS = bn.weights.geometric(0.5)
STEPS = bn.truths.steps([0.2, 0.4, 0.9, 0.5])
same = partial(np.allclose, rtol=1e-10, atol=0)


def log_predictive(y, x=None, *, model, **options):
    return bn.fit(y, x, model=model, weights=WEIGHTS, **options).log_predictive


def by_reshaping(y):
    """Lemma 3.1 as it is written: the cell means of each theory in turn."""
    base, results = -y.size / 2 * np.log(2 * np.pi) - y @ y / 2, []
    for k in range(y.size.bit_length()):
        means, m = y.reshape(2**k, -1).mean(axis=1), y.size >> k
        results.append(base - 2**k / 2 * np.log1p(m) + m * m / (m + 1) * (means @ means) / 2)
    return np.array(results)


def by_betaln(y):
    """One beta function for each cell, with the counts summed in pairs from level to level."""
    ones, results = y, []
    while True:
        results.append(special.betaln(ones + 1, y.size // ones.size - ones + 1).sum())
        if ones.size == 1:
            return np.array(results[::-1])
        ones = ones[::2] + ones[1::2]


def by_unique(y, x):
    """Find the occupied cells afresh at each depth, until all distinct x are parted."""
    base, results, sites = -y.size / 2 * np.log(2 * np.pi) - y @ y / 2, [], np.unique(x).size
    while True:
        _, cell = np.unique(np.floor(x * 2.0 ** len(results)), return_inverse=True)
        m, total = np.bincount(cell), np.bincount(cell, y)
        results.append(base + (total**2 / (m + 1) - np.log1p(m)).sum() / 2)
        if m.size == sites:
            return np.array(results)


def normal_fit():
    y = bn.generate(STEPS, ORDER, model=bn.Normal(), rng=0).y
    ours = partial(log_predictive, y, model=bn.Normal())
    case, script = "fit, normal, 2^24", partial(by_reshaping, y)
    compare(case, ours, script, against="reshaping", agree=same, times_faster=20)
    fitting, summing = seconds(ours, y.sum, rounds=21)
    report(case, f"{fitting / summing:.2f} times one y.sum()", "4 times", fitting <= 4 * summing)
    share = peak_bytes(ours)[1] / y.nbytes
    report(case, f"extra memory {share:.1%} of y", "below the size of y", share < 1)


def binary_fit():
    y = bn.generate(STEPS, ORDER, model=bn.Binary(), rng=0).y
    ours, script = partial(log_predictive, y, model=bn.Binary()), partial(by_betaln, y)
    case = "fit, binary, 2^24"
    compare(case, ours, script, against="betaln", agree=same, times_faster=30, rounds=3)


def scattered_fit():
    def data(size):
        rng = np.random.default_rng(0)
        x = rng.random(size)
        return rng.normal(STEPS(x)), x

    ours = partial(log_predictive, model=bn.Normal(), bounds=(0, 1))
    y, x = data(10**6)
    jobs = partial(ours, y, x), partial(by_unique, y, x)
    case = "fit, any design, 10^6"
    compare(case, *jobs, against="np.unique", agree=same, times_faster=10, rounds=3)

    # A sort is N log N in operations, but slows by more than that once it outgrows the cache.
    sets = [data(size) for size in (10**5, 10**7)]
    small, large = seconds(*(partial(ours, *each) for each in sets))
    small_sort, large_sort = seconds(*(x.argsort for _, x in sets), rounds=3)
    excess, sort_excess = large / small / 140, large_sort / small_sort / 140
    figures = (
        f"{small * 1e3:.3g} ms to {large * 1e3:.4g} ms: {excess:.2f} times N log N growth; "
        f"np.argsort shows {sort_excess:.2f}"
    )
    report("fit, any design, 10^5 to 10^7", figures, "N log N, within a quarter", excess <= 1.25)


def simulation():
    options = dict(model=bn.Normal(), weights=WEIGHTS)

    def simulated(n, size=None, rng=0):
        return bn.simulate(STEPS, n, size=size, rng=rng, **options).increments

    def generated(n, rng=0):
        y = np.random.default_rng(rng).standard_normal((4, 2**n // 4))
        y += STEPS.projection(2)[:, np.newaxis]
        return np.diff(bn.fit(y.ravel(), **options).log_predictive)

    def same_law():
        """Every increment, by many fits at n = 12 and by one fit at the full order."""
        fits = [generated(12, rng) for rng in range(1, 1001)]
        many = simulated(ORDER, 10_000)
        return (
            stats.ks_2samp(simulated(12, 10_000), fits).pvalue.min() > 1e-4
            and (np.abs(generated(ORDER) - many.mean(axis=0)) < 8 * many.std(axis=0)).all()
        )

    if not same_law():
        raise AssertionError("simulate and fit give different laws")
    # One call is too brief to time alone, just after the baseline has emptied the cache.
    batch, theirs = seconds(
        lambda: [simulated(ORDER, rng=rng) for rng in range(100)], partial(generated, ORDER)
    )
    our_peak, their_peak = (peak_bytes(partial(job, ORDER))[1] for job in (simulated, generated))
    ratio = theirs / (batch / 100)
    figures = (
        f"{batch * 10:.3g} ms, {our_peak / 1e6:.1f} MB; generating and fitting "
        f"{theirs * 1e3:.4g} ms, {their_peak / 1e6:.1f} MB; {ratio:.3g} times faster"
    )
    report("simulate, normal, n = 24", figures, "500 times", ratio >= 500)
    (time,) = seconds(lambda: bn.simulate(STEPS, 1000, size=200, rng=0, **options))
    report(
        "simulate, normal, n = 1000, 200 replicates", f"{time * 1e3:.3g} ms", "100 ms", time < 0.1
    )


def importing():
    def clock(modules):
        """Timed inside a new interpreter, so that starting Python flatters neither side."""
        code = f"from time import perf_counter as t; s = t(); import {modules}; print(t() - s)"
        return float(subprocess.check_output([sys.executable, "-c", code], env=environment))

    with TemporaryDirectory() as bytecode:  # for both sides, as after pip install
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": bytecode}
        clock("bayesnb")
        pairs = [(clock("bayesnb"), clock("numpy, scipy.special")) for _ in range(9)]
    ours, theirs = np.median(pairs, axis=0)
    figures = (
        f"{ours * 1e3:.3g} ms; numpy and scipy.special {theirs * 1e3:.3g} ms; "
        f"{ours / theirs:.2f} times as long"
    )
    report("import bayesnb", figures, "1.5 times", ours <= 1.5 * theirs)


def run():
    normal_fit()
    binary_fit()
    scattered_fit()
    simulation()
    importing()

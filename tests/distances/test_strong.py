from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from bayesnb.distances import Atoms, StepDensity, hellinger, kl, levy, prokhorov, total_variation

UNIFORM = StepDensity([0, 1], [1])


def close(value):
    return pytest.approx(value, abs=1e-6, rel=1e-9)


@pytest.mark.parametrize("loc, scale", [(0, 1), (1e9, 1), (1e9, 2**-10), (0, 1e-30), (0, 1e30)])
@pytest.mark.parametrize("shift, ratio", [(1, 1), (0.5, 3), (200, 1), (2, 1e4)])
def test_normals(loc, scale, shift, ratio):
    p, q = stats.norm(loc, scale), stats.norm(loc + shift * scale, ratio * scale)
    spread = 1 + ratio**2
    affinity = np.sqrt(2 * ratio / spread) * np.exp(-(shift**2) / (4 * spread))
    assert hellinger(p, q) ** 2 == close(2 - 2 * affinity)
    assert kl(p, q) == close(np.log(ratio) + (1 + shift**2) / (2 * ratio**2) - 0.5)
    if ratio == 1:
        assert total_variation(p, q) == close(2 * stats.norm.cdf(shift / 2) - 1)


@pytest.mark.parametrize(
    "a, b, c, d",
    [
        (0.5, 0.5, 2, 3),
        (3, 9, 0.5, 0.7),
        (0.1, 1, 0.2, 1),
        (0.3, 0.3, 0.5, 0.5),
        (0.2, 0.25, 2, 0.4),
    ],
)
@pytest.mark.parametrize("place", [(0, 1), (0.1, 0.2), (-50, 7)])
def test_betas_with_unbounded_densities(a, b, c, d, place):
    p, q = stats.beta(a, b, *place), stats.beta(c, d, *place)
    log_beta, psi = special.betaln, special.digamma
    log_affinity = log_beta((a + c) / 2, (b + d) / 2) - (log_beta(a, b) + log_beta(c, d)) / 2
    assert hellinger(p, q) ** 2 == close(2 - 2 * np.exp(log_affinity))
    means = (a - c) * (psi(a) - psi(a + b)) + (b - d) * (psi(b) - psi(a + b))
    assert kl(p, q) == close(log_beta(c, d) - log_beta(a, b) + means)


def test_a_pole_away_from_zero():
    wanted = (0.2 - 0.7) * special.digamma(0.2) + special.gammaln(0.7) - special.gammaln(0.2)
    assert kl(stats.gamma(0.2, loc=5), stats.gamma(0.7, loc=5)) == close(wanted)
    nearly_atoms = stats.beta(0.01, 0.02)
    assert kl(nearly_atoms, stats.uniform()) == pytest.approx(-nearly_atoms.entropy(), rel=1e-6)
    assert kl(stats.beta(0.3, 0.3), UNIFORM) == close(-stats.beta.entropy(0.3, 0.3))


@pytest.mark.parametrize("a, b, mode, other", [(1, 2, 0, 0), (4, 0.5, 3, -2), (900, 70, 3.1, 9.5)])
def test_von_mises_laws_live_on_the_circle(a, b, mode, other):
    p, q = stats.vonmises(a, mode), stats.vonmises(kappa=b, loc=other)

    def log_i0(kappa):
        return np.log(special.i0e(kappa)) + kappa

    resultant = special.i1e(a) / special.i0e(a)
    assert kl(p, q) == close(log_i0(b) - log_i0(a) + resultant * (a - b * np.cos(mode - other)))
    between = abs(a * np.exp(1j * mode) + b * np.exp(1j * other)) / 2
    affinity = np.exp(log_i0(between) - (log_i0(a) + log_i0(b)) / 2)
    assert hellinger(p, q) ** 2 == close(2 - 2 * affinity)
    assert kl(p, stats.uniform(0, 2 * np.pi)) == close(a * resultant - log_i0(a))
    assert levy(p, q) == close(levy(q, p))
    assert levy(p, p.rvs(4000, random_state=0)) < 0.03


def test_two_lists_are_the_masses_of_the_same_classes():
    wanted = stats.entropy([10, 20, 70], [70, 20, 10])
    assert kl([10, 20, 70], [70, 20, 10]) == close(wanted)
    assert kl([0.1, 0.2, 0.7], np.array([7, 2, 1])) == close(wanted)
    assert total_variation([50, 50], [30, 70]) == close(0.2)


def test_tables_of_one_column_are_paired_by_label():
    table = pd.DataFrame({"n": [1, 9]}, index=["u", "v"])
    assert kl(table, table[::-1]) == close(0)


def test_counts_of_a_finite_law_are_not_taken_for_a_sample():
    with pytest.raises(ValueError, match="could be a sample or the counts"):
        kl([25, 50, 25], stats.binom(2, 0.5))
    assert kl(Atoms([0, 1, 2], [25, 50, 25]), stats.binom(2, 0.5)) == close(0)


def test_labelled_counts_are_paired_by_label():
    first, second = pd.Series(list("aabbbbcc")), pd.Series(list("ccccabbd"))
    wanted = stats.entropy([2, 4, 2, 0], [1, 2, 4, 1])
    assert kl(first.value_counts(), second.value_counts()) == close(wanted)
    assert kl(Counter(first), Counter(second)) == close(wanted)
    assert kl(pd.Series({"a": 1, "b": 3}), pd.Series({"b": 6, "a": 2})) == close(0)
    assert kl(pd.Series([0, 1, 1, 2]).value_counts(), stats.binom(2, 0.5)) == close(0)
    points, masses = pd.Series({"a": 0, "b": 1}), pd.Series({"b": 3, "a": 1})
    assert Atoms(points, masses).weights.tolist() == [0.25, 0.75]


@pytest.mark.parametrize(
    "p, q", [([0, 1, 1], [1, 0, 0]), ([1, 2], [1, 2, 3]), ([0.3, 0.9], [0.1, 0.5])]
)
def test_two_lists_that_may_be_samples_are_refused(p, q):
    with pytest.raises(ValueError, match="could be samples"):
        kl(p, q)


def test_a_zero_that_is_only_rounding_leaves_a_divergence_finite():
    for p, q in [
        (stats.gamma(3), stats.lognorm(0.6, scale=2.5)),
        (stats.uniform(-50, 57), stats.beta(2, 2, -50, 57)),
    ]:
        assert kl(p, q) == close(-p.entropy() - p.expect(q.logpdf))


@pytest.mark.parametrize(
    "p, q", [(stats.t(3), stats.gumbel_r()), (stats.expon(), stats.invgauss(1))]
)
def test_total_variation_where_densities_cross(p, q):
    edges = p.ppf(np.linspace(0, 1, 10**5))
    gaps = np.diff(p.cdf(edges) - q.cdf(edges))
    assert total_variation(p, q) == pytest.approx(np.abs(gaps).sum() / 2, abs=1e-7)


@pytest.mark.parametrize("crowded_into", [1, 0.05])
def test_total_variation_from_thousands_of_steps(crowded_into):
    """Crowded steps leave one wide step, which the hump crosses twice."""
    rng = np.random.default_rng(0)
    edges = np.r_[0, np.sort(rng.random(5000)) * crowded_into, 1]
    steps, hump = StepDensity(edges, np.r_[rng.gamma(2, size=5000), 2]), stats.beta(2, 2)
    # The hump, 6x(1 - x), is above a height h within this distance of 1/2.
    reach = np.sqrt(np.maximum(1 / 4 - steps.heights / 6, 0))
    low, high = (np.clip(0.5 + side * reach, edges[:-1], edges[1:]) for side in (-1, 1))
    excess = hump.cdf(high) - hump.cdf(low) - steps.heights * (high - low)
    assert total_variation(steps, hump) == close(excess.sum())


def test_a_huge_divergence():
    wanted = np.exp(81 / 2) - np.log(3) - stats.lognorm.entropy(3)
    assert kl(stats.lognorm(3), stats.weibull_min(3)) == pytest.approx(wanted, rel=1e-6)


def test_cauchy_laws():
    assert kl(stats.cauchy(), stats.cauchy(3, 2)) == close(np.log(18 / 8))
    assert total_variation(stats.cauchy(), stats.cauchy(2)) == close(0.5)


@pytest.mark.parametrize("df", [2.02, 2.5, 5])
def test_a_barely_finite_divergence(df):
    wanted = np.log(2 * np.pi) / 2 + df / (df - 2) / 2 - stats.t(df).entropy()
    assert kl(stats.t(df), stats.norm()) == close(wanted)


@pytest.mark.parametrize(
    "p, q",
    [
        (stats.t(2), stats.norm()),
        (stats.cauchy(), stats.laplace()),
        (stats.cauchy(), stats.gumbel_r()),
        (stats.uniform(), stats.invgamma(2)),
        (stats.norm(100), stats.expon()),
        (stats.poisson(1), stats.binom(1000, 0.001)),
        (stats.zipf(2), stats.geom(0.5)),
        (stats.beta(2, 2), StepDensity([0, 0.4, 0.6, 1], [1, 0, 1])),
        (stats.uniform(), stats.rv_histogram(([1, 0, 1], [0, 0.3, 0.6, 1]), density=True)),
        (Atoms([0.5]), stats.poisson(1)),
    ],
)
def test_infinite_divergence(p, q):
    assert kl(p, q) == np.inf


def test_underflow_is_not_mistaken_for_infinite_divergence():
    assert kl(stats.norm(1000), stats.laplace()) == close(1000 + np.log(2) - stats.norm.entropy())
    assert kl(stats.poisson(2000), stats.poisson(1)) == close(2000 * np.log(2000) - 1999)
    with pytest.raises(ValueError, match="underflows"):
        kl(stats.norm(1000), stats.hypsecant())


@pytest.mark.parametrize(
    "p, q",
    [
        (stats.uniform(), stats.uniform(2)),
        (stats.poisson(2), stats.norm()),
        (Atoms([0.5]), UNIFORM),
    ],
)
def test_mutually_singular_laws(p, q):
    for a, b in [(p, q), (q, p)]:
        assert (total_variation(a, b), hellinger(a, b), kl(a, b)) == close((1, 2**0.5, np.inf))


@pytest.mark.parametrize("uniform", [UNIFORM, stats.uniform(), stats.Uniform(a=0, b=1)])
def test_the_comb_is_strongly_far_from_uniform(uniform):
    comb = StepDensity(np.linspace(0, 1, 51), [2, 0] * 25)
    assert hellinger(uniform, comb) == close(np.sqrt(2 - np.sqrt(2)))
    assert total_variation(uniform, comb) == close(0.5)
    assert (kl(uniform, comb), kl(comb, uniform)) == close((np.inf, np.log(2)))


def test_jumps_and_narrow_components_are_found():
    rng = np.random.default_rng(0)
    edges, heights = np.sort(rng.random(21)), rng.random(20)
    opaque, steps = stats.rv_histogram((heights, edges), density=True), StepDensity(edges, heights)
    for distance in (total_variation, hellinger, kl):
        assert distance(opaque, UNIFORM) == close(distance(steps, UNIFORM))
    spiked = stats.Mixture([stats.Normal(), stats.Normal(mu=50, sigma=1e-4)], weights=[0.999, 1e-3])
    assert kl(stats.Normal(), spiked) == close(-np.log(0.999))
    assert total_variation(stats.Normal(), spiked) == close(1e-3)


@pytest.mark.parametrize("a, b", [(3, 5), (1e6, 1e6 + 1000)])
def test_poisson_laws(a, b):
    p, q = stats.poisson(a), stats.poisson(b)
    assert hellinger(p, q) ** 2 == close(2 - 2 * np.exp(-((a**0.5 - b**0.5) ** 2) / 2))
    assert kl(p, q) == close(a * np.log(a / b) + b - a)


def test_a_heavy_discrete_tail():
    k = np.arange(1, 10**5)
    mean_log = np.sum(np.log(k) / k**3.0) / special.zeta(3)
    entropy = np.log(special.zeta(3)) + 3 * mean_log
    wanted = np.log(2) * special.zeta(2) / special.zeta(3) - entropy
    assert kl(stats.zipf(3), stats.geom(0.5)) == close(wanted)


def test_every_way_to_give_a_discrete_law():
    listed = stats.rv_discrete(values=([-0.5, 0.5, 1.5], [0.25, 0.5, 0.25]))
    laws = [listed(loc=0.5), stats.binom(2, 0.5), [0, 1, 1, 2]]
    laws += [stats.Binomial(n=2, p=0.5)] if hasattr(stats, "Binomial") else []
    for law in laws:
        assert total_variation(law, Atoms([0, 1])) == close(0.25)


def test_the_chain_of_inequalities():
    rng = np.random.default_rng(1)
    for _ in range(100):
        p, q = (StepDensity(np.sort([0, 1, *rng.random(5)]), rng.random(6) ** 3) for _ in "pq")
        tv, h = total_variation(p, q), hellinger(p, q)
        assert np.diff([levy(p, q), prokhorov(p, q), tv, h, kl(p, q) ** 0.5]).min() > -1e-12
        assert h**2 <= 2 * tv


@pytest.mark.parametrize(
    "law", [stats.wald(), stats.rdist(1.6), stats.dweibull(2), stats.pareto(3)]
)
def test_laws_with_awkward_ends(law):
    other = stats.cauchy()
    wanted = -law.entropy() - law.expect(other.logpdf)
    assert kl(law, other) == close(wanted)
    assert 0 < levy(law, other) <= total_variation(law, other) + 1e-6


def test_a_divergence_is_not_cut_off_where_scipy_overflows():
    # The Gumbel log density is -x - exp(-x), and E exp(-X) = 1 / (1 - b**2) for a Laplace law.
    wanted = 4 / 3 - stats.laplace(0, 0.5).entropy()
    assert kl(stats.laplace(0, 0.5), stats.gumbel_r()) == pytest.approx(wanted)
    assert kl(stats.logistic(), stats.gumbel_r()) == np.inf
    with pytest.raises(ValueError, match="cannot be computed"):
        kl(stats.laplace(0, 0.99), stats.gumbel_r())


@pytest.mark.parametrize("unit", [1e-200, 1e280])
def test_extreme_units_change_nothing(unit):
    assert kl(stats.norm(0, unit), stats.norm(unit, unit)) == pytest.approx(0.5)

"""The tree recursions against a list of every partition, with dense algebra for each."""

from itertools import product

import numpy as np
import pytest
from numpy.polynomial import Polynomial
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import betaln, gammaln, softmax

import bayesnb as bn
from bayesnb._trees.curves import CurveOrStep
from bayesnb._trees.evidence import Priors
from bayesnb._trees.forest import OFFSETS, Forest
from bayesnb._trees.regressions import Regressions
from bayesnb._trees.sites import Sites

X = np.array([0, 0.13, 0.13, 0.3, 0.42, 0.81, 1])  # a tie and a gap
Z = np.array([-1.2, -0.4, -0.9, 0.1, 1.6, 0.9, -0.1])
POINTS = np.array([0, 0.05, 0.13, 0.35, 0.6, 0.81, 1])
PRIORS = Priors(
    *np.array([(0.3, 1.5, 1, 0.5, 1), (0.7, 0.5, 0, 0.9, 0.2), (0.5, 4.5, 2, 0.7, 8)]).T
)


def partitions(x, low, width, level=0, live=lambda held, level: np.unique(held).size > 1):
    """Each is a list of (kind, level, subjects, those of them on the left)."""
    held = (low <= x) & (x < low + width)
    if not live(x[held], level):
        return [[("leaf", level, held, None)]]
    halves = [partitions(x, low + i * width / 2, width / 2, level + 1, live) for i in (0, 1)]
    split = ("split", level, held, held & (x < low + width / 2))
    return [[("stop", level, held, None)], *([split, *a, *b] for a, b in product(*halves))]


def log_prior(cells, p):
    return sum({"split": np.log(p), "stop": np.log1p(-p), "leaf": 0}[kind] for kind, *_ in cells)


def neighbours(point):
    a, b = np.flatnonzero(point >= X)[-1], np.flatnonzero(point <= X)[0]
    return a, b, (point - X[a]) / (X[b] - X[a]) if X[a] < X[b] else 0


def polynomials(held, level, degree):
    """Gram-Schmidt on the powers of a cell's x, as functions. There are fewer than its sites."""
    found = [Polynomial([1.0])]
    for power in range(1, min(degree + 1, np.unique(X[held]).size)):
        new = Polynomial([-X[held].mean() * 2**level, 2**level]) ** power
        for old in found:
            new -= old * (new(X[held]) @ old(X[held]) / np.sum(old(X[held]) ** 2))
        found.append(new)
    return found[1:]


def with_degrees(cells, rho):
    """Each way to give the stopped cells degrees, and its log chance."""
    chances = rho ** np.arange(4) / np.sum(rho ** np.arange(4))
    options = []
    for kind, _, held, _ in cells:
        most = 0 if kind == "split" else np.clip(np.unique(X[held]).size - 1, 0, 3)
        options.append([*enumerate(chances[:most]), (most, chances[most:].sum())])
    for choice in product(*options):
        degrees, each = zip(*choice, strict=True)
        yield degrees, np.log(each).sum()


def dense(cells, degrees, sigma, tau, alpha):
    """One model's log evidence, and the mean and mean square of f at the points."""
    # A column is a function of a subject and of a point at which its cell's curve is read.
    columns, precisions = [lambda i, x: 1], [0]
    for (kind, level, held, left), degree in zip(cells, degrees, strict=True):
        if kind == "split":
            step = left - held * left.sum() / held.sum()
            new = [lambda i, x, step=step: step[i]]
        else:
            curves = polynomials(held, level, degree)
            new = [lambda i, x, curve=c, held=held: held[i] * curve(x) for c in curves]
        columns += new
        precisions += [2 ** (alpha * level) / tau**2] * len(new)

    def row(i, x):
        return np.array([column(i, x) for column in columns])

    design = np.array([row(i, x) for i, x in enumerate(X)])
    covariance = np.linalg.inv(design.T @ design / sigma**2 + np.diag(precisions))
    coefficients = covariance @ design.T @ Z / sigma**2
    log_det = np.linalg.slogdet(covariance)[1] + np.log(precisions[1:]).sum()
    misfit = Z @ (Z - design @ coefficients) / sigma**2
    log_evidence = (log_det - misfit) / 2 - (X.size - 1) * np.log(sigma)

    second, moments = covariance + np.outer(coefficients, coefficients), []
    for point in POINTS:
        a, b, share = neighbours(point)
        kind, level = max(
            ((k, lv) for k, lv, held, _ in cells if held[a] and held[b]), key=lambda e: e[1]
        )
        shares, is_parted = np.array([1 - share, share]), kind == "split"
        ends = np.array([row(i, X[i] if is_parted else point) for i in (a, b)])
        bridge = 2 * tau**2 * 2 ** ((1 - alpha) * level) * (X[b] - X[a]) * shares.prod()
        square = shares @ (ends @ second @ ends.T).diagonal() + is_parted * bridge
        moments.append([shares @ ends @ coefficients, square])
    return log_evidence, np.transpose(moments)


def every_model(every, priors):
    """Each prior's posterior weight, and the mean and variance of f at the points."""
    rows, log_joint, moments = [], [], []
    for row, (sigma, tau, alpha, p, rho) in enumerate(np.transpose(priors)):
        for cells in every:
            for degrees, log_chance in with_degrees(cells, rho):
                log_evidence, found = dense(cells, degrees, sigma, tau, alpha)
                rows.append(row)
                log_joint.append(log_prior(cells, p) + log_chance + log_evidence)
                moments.append(found)
    mean, square = np.tensordot(softmax(log_joint), moments, 1)
    return np.bincount(rows, softmax(log_joint)), mean, square - mean**2


@pytest.fixture(scope="module")
def committee():
    return CurveOrStep(Regressions(Forest(Sites.of(X, 0)), Z), PRIORS)


@pytest.mark.parametrize("tree", range(OFFSETS.size))
def test_curves_and_steps(committee, tree):
    weights, *moments = every_model(partitions(X, -OFFSETS[tree], 2), PRIORS)
    assert_allclose(committee.weights[:, tree], weights)
    means, variances = committee.moments(committee.forest.sites.place(POINTS))
    assert_allclose([means[tree], variances[tree]], moments, rtol=1e-9)


def test_draws_have_the_exact_moments_even_beyond_the_data(committee):
    places = committee.forest.sites.place(np.array([-2, -0.1, *POINTS, 1.02, 1.3]))
    means, variances = committee.moments(places)
    draws = committee.draw(places, 40_000, np.random.default_rng(0))
    for power, exact in (1, means), (2, variances + means**2):
        assert (
            abs((draws**power).mean(axis=0) - exact.mean(axis=0)) < 4 * stats.sem(draws**power)
        ).all()


def beta_cell(y, trials):
    a, b = 1 + y.sum(), 1 + trials * y.size - y.sum()
    return betaln(a, b), stats.beta, stats.betabinom, (a, b), (trials, a, b)


def gamma_cell(y):
    shape, rate = 2 + y.sum(), 0.5 + y.size
    log_marginal = gammaln(shape) - shape * np.log(rate) + 2 * np.log(0.5)
    return log_marginal, stats.gamma, stats.nbinom, (shape, 0, 1 / rate), (shape, rate / (rate + 1))


@pytest.mark.parametrize(
    ("model", "y", "cell"),
    [
        (bn.Binary(), [0, 0, 1, 0, 1, 1, 1], lambda y: beta_cell(y, 1)),
        (bn.Binomial(30), [2, 5, 9, 4, 21, 28, 19], lambda y: beta_cell(y, 30)),
        (bn.Poisson(2, 0.5), [0, 3, 1, 2, 19, 12, 7], gamma_cell),
    ],
    ids=["binary", "binomial", "poisson"],
)
def test_independent_cells(model, y, cell):
    y, (a, b, share) = np.array(y), neighbours(0.35)
    _, law, response, *_ = cell(y)
    means, parts, cdfs = [], [], []
    for offset in OFFSETS:
        log_joint, ends = [], []
        for cells, p in product(partitions(X, -offset, 2), (0.5, 0.9)):
            stopped = [held for kind, _, held, _ in cells if kind != "split"]
            log_joint.append(log_prior(cells, p) + sum(cell(y[held])[0] for held in stopped))
            ends += [cell(y[held])[3:] for i in (a, b) for held in stopped if held[i]]
        weights = np.outer(softmax(log_joint), [1 - share, share]).ravel()
        f, new = (np.transpose(parameters) for parameters in zip(*ends, strict=True))
        means.append(weights @ law.mean(*f))
        parts.append((weights, f))
        cdfs.append(response.cdf(np.arange(31)[:, np.newaxis], *new) @ weights)

    post = bn.fit(y, X, model=model)
    assert post.mean(0.35) == pytest.approx(np.mean(means), rel=1e-10)
    low = post.interval(0.35, 0.8).low
    assert np.mean([w @ law.cdf(low, *f) for w, f in parts]) == pytest.approx(0.1, rel=1e-4)
    assert_allclose(post.predict(0.35, 0.8), np.searchsorted(np.mean(cdfs, axis=0), [0.1, 0.9]))
    draws = post.sample([-0.5, 0.35, 1.2], 20_000, rng=0)
    assert (abs(draws.mean(axis=0) - post.mean([-0.5, 0.35, 1.2])) < 4 * stats.sem(draws)).all()


def test_a_matrix_with_patterns_that_were_never_seen():
    codes, y = np.array([0, 0, 1, 3, 3, 3, 4]), np.array([0, 0, 1, 1, 1, 0, 1])
    every = partitions(np.append(codes, range(8)) / 8, 0, 1, live=lambda held, level: level < 3)
    log_joint, means = [], []
    for cells, p in product(every, (0.5, 0.9)):
        stopped = [held for kind, _, held, _ in cells if kind != "split"]
        fits = [beta_cell(y[held[:7]], 1) for held in stopped]
        log_joint.append(log_prior(cells, p) + sum(each[0] for each in fits))
        means.append(
            sum(held[7:] * e[3][0] / sum(e[3]) for held, e in zip(stopped, fits, strict=True))
        )
    bits = np.arange(8)[:, np.newaxis] >> np.array([2, 1, 0]) & 1
    assert_allclose(bn.fit(y, bits[codes]).mean(bits), softmax(log_joint) @ means)


def test_leaves_that_hold_many_sites_keep_their_curves():
    sites = Sites.of(X, 0)
    forest = Forest(sites, leaves=1)
    assert forest.live.size == 0
    trees = CurveOrStep(Regressions(forest, Z), PRIORS.pick([0]))
    _, *moments = every_model([[("leaf", 0, X >= 0, None)]], PRIORS.pick([0]))
    means, variances = trees.moments(sites.place(POINTS))
    assert_allclose([means[0], variances[0]], moments)

"""`fit` with no weights, used as a newcomer would use it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import bayesnb as bn

HALVING = bn.weights.geometric(0.5)
NILE = bn.datasets.nile()
GRID = (np.arange(200) + 0.5) / 200


def covered(band, values):
    return np.mean((band.low <= values) & (values <= band.high))


@pytest.mark.parametrize("size", [100, 3000])
@pytest.mark.parametrize("f", [lambda x: 3 * np.sin(2 * np.pi * x), lambda x: 4.0 * (x > 0.3)])
def test_intervals_cover_f_and_new_responses(f, size):
    rng, found = np.random.default_rng(size), []
    for _ in range(8):
        x = rng.random(size)
        post = bn.fit(rng.normal(f(x)), x)
        new = covered(post.predict(GRID), rng.normal(f(GRID)))
        found.append([covered(post.interval(GRID), f(GRID)), new, post.summary().noise_sd])
    of_f, of_new, noise = np.mean(found, axis=0)
    assert of_f > 0.9
    assert 0.93 < of_new < 0.99
    assert noise == pytest.approx(1, abs=1.5 / size**0.5)


@pytest.mark.parametrize(("model", "scale"), [(bn.Binary(), 1), (bn.Poisson(), 20)], ids=repr)
def test_intervals_cover_chances_and_rates(model, scale):
    rng, found = np.random.default_rng(0), []
    for _ in range(6):
        x = rng.random(1000)
        post = bn.fit(model.respond(scale * x**2, None, rng), x, model=model)
        found.append(covered(post.interval(GRID[::5]), scale * GRID[::5] ** 2))
    assert np.mean(found) > 0.9


@pytest.mark.parametrize("f", [lambda age: 1000 * age, lambda age: 20 * age**2])
def test_between_whole_numbers(f):
    rng = np.random.default_rng(0)
    age, asked = rng.integers(18, 91, 20_000), np.array([20, 20.5, 21])
    post = bn.fit(rng.normal(f(age), 1000), age)
    assert_allclose(post.mean(asked), f(asked), atol=150)


def test_a_huge_step_does_not_hide_a_small_one():
    x = np.arange(100)
    post = bn.fit(np.random.default_rng(0).normal(1000 * (x >= 50) + 20 * (x >= 75)), x)
    assert_allclose(post.mean([60, 90]), [1000, 1020], atol=1)
    assert post.summary().noise_sd == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("bounds", [None, (-1000, 10_000)])
def test_beyond_the_data_a_line_goes_on_and_the_interval_widens(bounds):
    x, far = np.arange(100), np.array([99, 101, 110, 150, 1000, 1e6])
    post = bn.fit(np.random.default_rng(0).normal(x), x, bounds=bounds)
    assert_allclose(post.mean([-10, 110]), [-10, 110], atol=1)
    band = post.interval(far)
    assert covered(band, far) == 1
    assert (np.diff(band.high - band.low) > 0).all()


def test_far_beyond_the_data_a_chance_is_unknown():
    post = bn.fit(np.zeros(500), np.arange(500))
    assert post.interval(250).high < 0.02
    assert_allclose(post.interval(10**5), [0.025, 0.975], rtol=1e-6)


def test_a_wide_gap_is_not_bridged_with_confidence():
    rng = np.random.default_rng(0)
    x = np.append(rng.uniform(0, 0.35, 300), rng.uniform(0.65, 1, 300))
    assert covered(bn.fit(rng.normal(np.sin(np.pi * x), 0.02), x).interval(0.5), 1) == 1


def test_a_fast_cycle_is_not_taken_for_noise():
    x = np.arange(300)
    post = bn.fit(np.random.default_rng(0).normal(np.sin(0.6 * x), 0.1), x)
    assert np.std(post.mean(x) - np.sin(0.6 * x)) < 0.15


def test_units_order_and_the_kind_of_covariate_change_nothing():
    years, order = np.array([1860, 1880, 1898, 1975]), np.random.default_rng(0).permutation(100)
    expected = np.array(bn.fit(NILE.flow, NILE.year).interval(years))
    for scale in (1e-200, 1e8, 1e200):
        post = bn.fit(scale * (NILE.flow[order] + 1e6), (NILE.year[order] - 1900) * 0.1)
        assert_allclose(np.array(post.interval((years - 1900) * 0.1)) / scale - 1e6, expected)
    for convert in (
        lambda x: x + 2**60,
        lambda x: x.astype("u2"),
        lambda x: x.astype("f4"),
        lambda x: pd.to_timedelta(x, "h"),
        lambda x: x.astype("datetime64[D]").astype(str),
        lambda x: pd.DataFrame({"t": pd.to_datetime(x, unit="D", utc=True)}),
    ):
        post = bn.fit(pd.Series(NILE.flow, dtype="Int64"), convert(NILE.year))
        assert_allclose(post.interval(convert(years)), expected)


def test_a_table_of_answers():
    table = pd.DataFrame({"smoker": ["no", "no", "yes", "yes"] * 50, "male": [0, 1] * 100})
    post = bn.fit(np.random.default_rng(0).normal(10 * (table.smoker == "yes")), table)
    assert post.mean({"male": 0, "smoker": "yes"}) == pytest.approx(10, abs=0.3)
    unseen = bn.fit(table.index[table.male == 0] % 4, table[table.male == 0])
    assert np.ptp(unseen.interval([1, 1])) > 100 * np.ptp(unseen.interval([1, 0]))


def test_without_x_the_subjects_are_evenly_spaced():
    assert bn.fit(NILE.flow).mean(0.095) == pytest.approx(bn.fit(NILE.flow, NILE.year).mean(1880))


def test_classes():
    post = bn.fit(np.arange(90) // 30, np.arange(90), model=bn.Categorical(3))
    assert_array_equal(post.mean([10, 45, 80]).argmax(axis=1), [0, 1, 2])
    assert_allclose(post.sample([10, 29.5, 100], 7, rng=0).sum(axis=2), np.ones((7, 3)))
    assert (post.interval(10).low < post.mean(10)).all()


def test_degenerate_data():
    y = np.random.default_rng(0).normal(5, 2, 40)
    student = stats.t(39, y.mean(), stats.sem(y))
    assert_allclose(bn.fit(y, np.full(40, 7)).interval(7), student.interval(0.95), atol=0.02)
    line = bn.fit(2 * np.arange(50), np.arange(50))
    assert_allclose(line.predict(10.5), [21, 21], atol=1e-4)
    known = bn.fit([3, 3], [0, 1], model=bn.Normal(sigma=2))
    assert (known.mean(0.5), known.summary().noise_sd) == pytest.approx((3, 2))
    assert bn.fit([1], [5]).mean(5) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bn.fit([3] * 9, range(9)), "y is constant"),
        (lambda: bn.fit([3, 5], [0, 1]), "fewer than 4 values"),
        (lambda: bn.fit([1, 2, 3, np.nan], range(4)), "y has a missing"),
        (lambda: bn.fit(range(5), range(4)), "x has 4 rows but y has 5"),
        (lambda: bn.fit(range(5), [1] * 5).mean(2), "outside its bounds"),
        (lambda: bn.fit(range(201), [*range(200), 1e20]), "too close"),
        (lambda: bn.fit(range(5), model=bn.Normal()), "needs weights"),
        (lambda: bn.fit(range(5), model=bn.NormalGamma(g=4)), "needs weights"),
        (lambda: bn.fit([0, 2], model=bn.Categorical(3)).predict(0.5), "labels"),
        (lambda: bn.fit(range(5)).predict(0.5, level=90), "level must be"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("weights", [None, HALVING], ids=["trees", "report"])
@pytest.mark.parametrize("model", [bn.NormalGamma(), bn.Poisson(), bn.Binomial(1500)], ids=repr)
def test_both_priors_share_an_interface(model, weights):
    post = pickle.loads(pickle.dumps(bn.fit(NILE.flow, NILE.year, model=model, weights=weights)))
    assert post.exact == ("approximate" not in repr(post)) == (weights is not None)
    assert post.summary().subjects == 100
    assert post.sample([1900, 1880, 1900], 4, rng=0).shape == (4, 3)
    rng = np.random.default_rng(1)
    new = model.respond(post.sample(1950, 4000, rng=rng), post.summary().noise_sd, rng)
    assert covered(post.predict(1950, level=0.8), new) == pytest.approx(0.8, abs=0.04)


def test_the_reports_predictions_and_noise_under_one_theory():
    y, only_0 = np.array([1.0, 4, 2, 5]), bn.weights.custom([0])
    known = bn.fit(y, model=bn.Normal(2, 0, 1), weights=only_0)
    assert_allclose(known.predict(0.3), stats.norm(1.5, np.sqrt(4 + 0.5)).interval(0.95))
    unknown = bn.fit(y, model=bn.NormalGamma(g=1, shape=2, scale=3), weights=only_0)
    scale = y.var() * (3 + 4 / 2)  # of the noise variance, whose shape is 2 + 4/2
    assert unknown.summary().noise_sd == pytest.approx(np.sqrt(scale / 3))
    assert_allclose(unknown.predict(0.3), stats.t(8, 3, np.sqrt(scale / 4 * 1.2)).interval(0.95))


@pytest.mark.parametrize("weights", [None, HALVING], ids=["trees", "report"])
def test_a_plot_takes_a_level_and_a_colour_and_stays_in_its_panel(weights):
    post, figure = bn.fit(NILE.flow, NILE.year, weights=weights), Figure(layout="constrained")
    ax = post.plot(figure.subplots(2, 2)[0, 0], level=0.5, color="crimson")
    figure.draw_without_rendering()
    assert ax.lines[1].get_color() == "crimson"
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert band.max() == pytest.approx(post.interval(np.arange(1871, 1971), 0.5).high.max(), abs=2)
    assert all(
        ax.bbox.contains(*corner) for corner in ax.get_legend().get_window_extent().corners()
    )


@pytest.mark.parametrize("noise", [1e-5, 1e-2])
@pytest.mark.parametrize(
    "covariates",
    [
        lambda rng: rng.random(500),
        lambda rng: rng.lognormal(0, 2, 500),
        lambda rng: np.append(rng.random(499), 1e4),
        lambda rng: rng.integers(3, size=500) + 1e-9 * rng.random(500),
    ],
    ids=["uniform", "skewed", "an outlier", "three tight groups"],
)
def test_a_curve_is_found_however_the_covariates_crowd(covariates, noise):
    rng = np.random.default_rng(0)
    x = covariates(rng)
    f = (x / x.max() - 0.3) ** 3
    post = bn.fit(rng.normal(f, noise), x)
    assert post.summary().noise_sd == pytest.approx(noise, rel=0.15)
    # Four coefficients leave an error of about 0.09 of the noise.
    assert np.sqrt(np.mean((post.mean(x) - f) ** 2)) < noise / 4

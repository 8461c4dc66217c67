"""The posterior for normal responses, from what `levels` drew."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesnb._inputs import Floats
from bayesnb._numerics import NEGLIGIBLE, refusing_overflow
from bayesnb._simulate.experiment import Experiment
from bayesnb._simulate.levels import Levels, scales
from bayesnb._simulate.result import Simulation
from bayesnb._simulate.run import BY_CUMULANTS, MAX_ENTRIES, Distances, Run
from bayesnb._truth import Truth
from bayesnb.models.normal import NormalNoise, normal_law
from bayesnb.models.squares import Squares, log_determinant, shrinkage

_UNDERFLOW = 1e-310
_REMEDY = "lower n, or bring f and noise_sd nearer the scale of the model"

Drawer = Callable[[Experiment[NormalNoise], np.random.Generator], Levels]


def normal_run(draw: Drawer) -> Callable[[Experiment[NormalNoise], np.random.Generator], Run]:
    """A method that scores the levels from `draw`."""

    @refusing_overflow(_REMEDY)
    def run(experiment: Experiment[NormalNoise], rng: np.random.Generator) -> Run:
        model, n = experiment.model, experiment.n
        _refuse_underflow(experiment.f, n, experiment.noise_sd or 1)
        if n == 0 and model.unit is None:
            raise ValueError(f"n must be at least 1 for {model}, which standardises y")
        if experiment.size > (most := 4 * MAX_ENTRIES // ((n + 1) * len(model.strengths(1)))):
            raise ValueError(f"size must be at most {most:,} for {model} at n = {n}")
        return NormalRun(experiment, draw(experiment, rng))

    return run


class NormalRun(Run):
    def __init__(self, experiment: Experiment[NormalNoise], levels: Levels) -> None:
        super().__init__()
        self.experiment, self.levels, model = experiment, levels, experiment.model
        self._variants: dict[int, Distances] = {}
        cells, power = experiment.cells, experiment.power
        self.subjects = subjects = power * experiment.subjects_each  # what a cell's are worth
        self.unit, _, offset = scales(experiment)
        energies = np.append(offset**2, experiment.f.energies(experiment.n)[1:] / self.unit**2)
        self.length = np.sqrt(cells[-1] * energies)  # of f's part at each level
        signal = self.length * (self.length / 2 + levels.along)
        self.squares = np.maximum(2 * signal + levels.noise, 0)

        # A prior that is centred on the responses' own mean neither sees nor shrinks level 0.
        self.shrunk = (np.arange(cells.size) > 0) | (model.centre is not None)
        self.explained = np.cumsum(self.squares * self.shrunk, axis=1)
        self.strengths = model.strengths(self.explained[:, -1:] / cells[-1])
        costs = (
            (
                power * shrinkage(subjects, each) * self.explained,
                cells * log_determinant(subjects, each),
            )
            for each in self.strengths
        )
        seen = signal * (power * self.shrunk), levels.noise * (power * self.shrunk)
        self.scores = model.score(Squares(subjects[0], *seen, 0.0, costs, singletons=power == 1))
        self.signal, self.score = self.scores.signal, self.scores.score

        if model.unit is None:  # all is measured by the noise, and theory n's own terms cancel
            self.gross = np.append(cells[:-1], cells[-1] * bool(experiment.missed[0] or power < 1))
        else:
            self.gross = np.maximum(cells, np.cumsum(levels.noise[0]))
        self.method, self.approximations = levels.method, {}
        if how := levels.approximation:
            self.approximations = dict(theory_weights=how, log_bayes_factors=how)
        if model.unit is None:
            self.approximations["ball_mass"] = BY_CUMULANTS
        elif model.prior() and not experiment.finitary:
            self.approximations["ball_mass"] = f"past theory n, {BY_CUMULANTS}"

    def error_squares(self, lost: Floats) -> Floats:
        """N ||posterior mean - f_k||**2, if the prior has the share `lost` in each cell's mean."""
        terms = self.levels.noise, self.length * self.levels.along, self.length**2
        noise, cross, signal = (np.cumsum(term * self.shrunk, axis=-1) for term in terms)
        error = (1 - lost) ** 2 * noise - 2 * (1 - lost) * lost * cross + lost * (lost * signal)
        return np.maximum(error, 0) + self.levels.noise[:, :1] * ~self.shrunk[0]

    def _distances(self, variant: int) -> Distances:
        """Given one of the prior's strengths."""
        experiment, freedom = self.experiment, self.scores.freedom
        strength, variance = self.strengths[variant], self.scores.variances[variant]
        subjects, total = self.subjects, experiment.cells[-1]
        lost = shrinkage(subjects, strength)
        bias = self.unit * np.sqrt(self.error_squares(lost) / total)
        scale = self.unit * np.sqrt(variance / (subjects + strength))
        # Cells that share a variance matter only through their root mean square bias.
        errors = normal_law(bias, scale, freedom).errors(np.zeros(()))
        if not experiment.model.prior():
            return Distances(experiment, errors, None)
        centre: Any = experiment.model.centre
        if centre is None:
            centre = experiment.f.mean + self.unit * np.sqrt(self.levels.noise[:, :1] / total)
        prior = normal_law(centre, self.unit * np.sqrt(variance[:, -1:] / strength), freedom)
        kept = (1 - lost[..., -1]) ** 2 * self.explained[:, -1] / total
        return Distances(experiment, errors, prior, self.unit**2 * kept + scale[:, -1] ** 2)

    @refusing_overflow(_REMEDY)
    def balls(self, radii: Floats, late: bool, variant: int) -> Floats:
        if variant not in self._variants:
            self._variants[variant] = self._distances(variant)
        return self._variants[variant].within(radii, late)

    def variants(self, chances: Floats) -> Iterator[tuple[int, Floats]]:
        theories = np.minimum(np.arange(chances.shape[1]), self.experiment.n)
        for variant, given_theory in enumerate(self.scores.chances):
            if (shares := chances * given_theory[:, theories]).max(initial=0) > NEGLIGIBLE:
                yield variant, shares


@dataclass(frozen=True, eq=False, repr=False)
class NormalSimulation(Simulation):
    """A `Simulation` of normal responses, which has their sums of squares too.

    Each array has an entry for k = 0..n. The responses are measured from the prior mean, or from 0
    if that is left to the data, in units of the model's sigma, or of the true noise if that is
    unknown.
    """

    _run: NormalRun

    @property
    def level_squares(self) -> Floats:
        """T_l, the sum of squares at Haar level l = 0..n."""
        return self._shaped(self._run.squares)

    @property
    def explained_squares(self) -> Floats:
        """S_k = T_0 + ... + T_k: the cell size times the sum of theory k's squared cell means."""
        return self._shaped(np.cumsum(self._run.squares, axis=1))

    @property
    def error_squares(self) -> Floats:
        """D_k = N ||theory k's posterior mean - f_k||**2."""
        run, subjects = self._run, self._run.subjects
        parts = zip(run.scores.chances, run.strengths, strict=True)
        lost = sum((chance * shrinkage(subjects, each) for chance, each in parts), np.zeros(()))
        return self._shaped(run.error_squares(lost))


def _refuse_underflow(f: Truth, n: int, noise_sd: float) -> None:
    """Detail too small to square in floating point can still show through 2**n subjects."""
    visible = n + np.log2(_UNDERFLOW) - 2 * np.log2(noise_sd)  # log2 of its sum of squares, at most
    level = min(int(2 * visible) + 20, n)  # the last whose noise it might disturb
    if level >= 0 and f.residual(level) < _UNDERFLOW and (f.order is None or f.order > level):
        raise ValueError(
            f"at n = {n} the data would show details of f whose squares underflow; lower n, or "
            "use units in which f and noise_sd are nearer 1"
        )

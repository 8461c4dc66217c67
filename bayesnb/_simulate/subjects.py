"""Any model with independent cells, by generating every subject."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesnb._inputs import Floats
from bayesnb._simulate.experiment import Experiment
from bayesnb._simulate.run import BY_CUMULANTS, Distances, Run, constant_law
from bayesnb.models import Conjugate
from bayesnb.models.errors import Errors
from bayesnb.models.laws import Law

_KEPT = 2**23  # more statistics than this are drawn again when they are needed again
_LARGEST_TABLE = 2**18

Batch = tuple[NDArray[Any], Conjugate, NDArray[Any]]  # replicates, their model, their statistics


class EverySubject(Run):
    method = "Every subject is generated."

    def __init__(self, experiment: Experiment[Conjugate], rng: np.random.Generator) -> None:
        super().__init__()
        self.experiment, self._seed = experiment, rng.integers(2**63)
        n, size = experiment.n, experiment.size
        few = size * 2**n * np.size(experiment.f.mean) <= _KEPT
        self._kept = list(self._batches()) if few else None
        self.signal, self.score = np.zeros((2, size, n + 1))
        for rows, model, values in self._kept or self._batches():
            levels = zip(experiment.subjects_each, pyramid(values), strict=True)
            self.score[rows] = np.transpose([_log_predictive(model, *level) for level in levels])
        self.gross = np.full(n + 1, np.abs(self.score).max())
        self.approximations = {"ball_mass": BY_CUMULANTS}

    def _batches(self) -> Iterator[Batch]:
        """The same data at each call, gathered by the prior that they settle."""
        model, rng = self.experiment.model, np.random.default_rng(self._seed)

        def respond(f: Floats) -> NDArray[Any]:
            y = model.respond(f.reshape(-1, *model.parameter_shape), self.experiment.noise_sd, rng)
            return model.statistics(y).reshape(f.shape)

        blocks, done = map(respond, self.experiment.subjects(rng)), 0
        together = max(1, 32 >> max(self.experiment.n - 15, 0))  # about a million subjects
        while several := list(islice(blocks, together)):
            values, alike = np.concatenate(several), defaultdict(list)
            for row, each in enumerate(values):
                alike[model.settled(each)].append(row)
            for settled, rows in alike.items():
                yield done + np.array(rows), settled.tempered(self.experiment.power), values[rows]
            done += len(values)

    @cached_property
    def _distances(self) -> list[tuple[NDArray[Any], Distances]]:
        batches = self._kept or self._batches()
        return [(rows, self._distances_of(model, values)) for rows, model, values in batches]

    def _distances_of(self, model: Conjugate, values: NDArray[Any]) -> Distances:
        f, counts, totals = self.experiment.f, self.experiment.subjects_each, pyramid(values)
        first, *later = (
            average_errors(model, counts[k], total, f.projection(k))
            for k, total in enumerate(totals)
        )
        errors = first.map(lambda *columns: np.column_stack(columns), *later)
        prior, reach = empty_cell(model), np.zeros(())
        if not self.experiment.finitary:
            centres = np.full(values.shape[1], prior.moments()[0])
            reach = average_errors(model, 1.0, totals[-1], centres).mean()
        constant = constant_law(model, counts[0], totals[0][:, 0])
        return Distances(self.experiment, errors, prior, reach, constant)

    def balls(self, radii: Floats, late: bool, variant: int) -> Floats:
        masses = np.vstack([each.within(radii[rows], late) for rows, each in self._distances])
        return masses[np.argsort(np.concatenate([rows for rows, _ in self._distances]))]


def pyramid(totals: NDArray[Any]) -> list[NDArray[Any]]:
    """The totals in the cells of theories 0, 1, ..., from those of the finest, for each row."""
    levels = [totals.astype(np.int64 if totals.dtype.kind in "iu" else float)]
    while levels[-1].shape[1] > 1:
        levels.append(levels[-1][:, ::2] + levels[-1][:, 1::2])
    return levels[::-1]


def empty_cell(model: Conjugate) -> Law:
    """The law of a cell with no subjects."""
    return model.law(np.zeros(()), np.zeros(model.parameter_shape), 0, 0)


def average_errors(model: Conjugate, count: float, totals: NDArray[Any], targets: Floats) -> Errors:
    """The errors of cells of one size, averaged within each row. Many rows repay a table."""
    width = _table_width(totals)
    if width <= len(totals) and width * len(targets) <= _LARGEST_TABLE:
        law = model.law(np.asarray(count), np.arange(float(width)), 0, 0)
        entry = int(width) * np.arange(len(targets)) + totals
        shape = len(targets), int(width)
        table = law.errors(targets[:, None])
        return table.map(lambda each: np.broadcast_to(each, shape).take(entry).mean(axis=1))
    errors = model.law(np.asarray(count), totals.astype(float), 0, 0).errors(targets)
    return errors.map(lambda each: each.mean(axis=1))


def _log_predictive(model: Conjugate, count: Floats, totals: NDArray[Any]) -> Floats:
    if (width := _table_width(totals)) < totals.size:
        return model.log_marginal(count, np.arange(float(width)))[totals].sum(axis=1)
    return model.log_marginal(count, totals.astype(float)).sum(axis=1)


def _table_width(totals: NDArray[Any]) -> float:
    """How long a table with an entry for each total would be."""
    usable = totals.ndim == 2 and totals.dtype.kind == "i" and totals.min() >= 0
    return int(totals.max()) + 1 if usable else np.inf

"""Exact posteriors for a book on when Bayesian inference finds the truth."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bayesnb import truths, weights
from bayesnb._fit.fitting import fit
from bayesnb._fit.generating import generate, sample_prior
from bayesnb._fit.posterior import Posterior
from bayesnb.models import (
    Binary,
    Binomial,
    Categorical,
    Conjugate,
    Flat,
    Normal,
    NormalGamma,
    Poisson,
)
from bayesnb.verdict import verdict

if TYPE_CHECKING:
    from bayesnb import counterexamples, datasets, decisions, densities, distances
    from bayesnb._contraction import Contraction, contraction
    from bayesnb._fit.committee import TreePosterior
    from bayesnb._simulate import Simulation, simulate

__version__ = "0.2.0"

__all__ = [
    "Binary",
    "Binomial",
    "Categorical",
    "Conjugate",
    "Contraction",
    "Flat",
    "Normal",
    "NormalGamma",
    "Poisson",
    "Posterior",
    "Simulation",
    "TreePosterior",
    "contraction",
    "counterexamples",
    "datasets",
    "decisions",
    "densities",
    "distances",
    "fit",
    "generate",
    "sample_prior",
    "simulate",
    "truths",
    "verdict",
    "weights",
]

# These need pandas or the slow-loading parts of scipy, so they load on first use.
_LAZY = ("counterexamples", "datasets", "decisions", "densities", "distances")
# So do these, which are half of the rest.
_HOMES = dict.fromkeys(["Simulation", "simulate"], "_simulate")
_HOMES |= dict.fromkeys(["Contraction", "contraction"], "_contraction")
_HOMES |= {"TreePosterior": "_fit.committee"}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

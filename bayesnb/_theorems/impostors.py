"""Models that contain the truth, in which only an impostor can spoil consistency (chapter 3)."""

import math

import numpy as np

from bayesnb._theorems import sources
from bayesnb._theorems.case import DOUBLINGS, TIE, Case, Verdict, raised, undeclared

_LONGEST_EXPONENT = 1000  # beyond which a reason does not spell out the threshold
_LOSE = "so fine theories cannot mimic the data, and they lose."


def binary(case: Case) -> Verdict:
    f, in_report = case.f, case.weights.support == "all"
    source = sources.BINARY if in_report else sources.COIN_THRESHOLD
    fair = _race(case, 1, "Theory n mimics a fair coin", source, sources.COIN_THRESHOLD)
    if f.order == 0 and f.mean == 0.5:
        return fair
    if case.is_unseen(f.residual(0) + (f.mean - 0.5) ** 2):
        return _either_way(fair, "exactly ½; if it is, use constant(0.5)")
    source = sources.BINARY if in_report else sources.MULTINOMIAL
    return case.if_reached(f"This f is not identically ½, {_LOSE}", source)


def binomial(case: Case) -> Verdict:
    if case.model.trials == 1:
        return binary(case)
    return case.if_reached(f"A mixture of binomials is not binomial, {_LOSE}", sources.MULTINOMIAL)


def categorical(case: Case) -> Verdict:
    if case.f.range[0] < case.f.range[1]:
        return case.if_reached(f"The classes are not equally likely, {_LOSE}", sources.MULTINOMIAL)
    why, source = "Theory n mimics equally likely classes", sources.CATEGORIES_THRESHOLD
    return _race(case, case.model.classes - 1, why, source, source)


def poisson(case: Case) -> Verdict:
    source = sources.DEFAULT_POISSON if case.model.rate is None else sources.POISSON
    return case.if_reached(f"A mixture of Poisson laws is not Poisson, {_LOSE}", source)


def unknown_variance(case: Case) -> Verdict:
    why, source = "With unknown variance, theory n mimics a constant f", sources.UNKNOWN_VARIANCE
    constant = _race(case, 1, why, source, source)
    if case.f.order == 0:
        return constant
    if case.is_unseen(case.f.residual(0)):
        return _either_way(constant, "exactly constant; if it is, use constant(...)")
    return case.if_reached(f"This f is not constant, {_LOSE}", source)


def _either_way(at_risk: Verdict, doubt: str) -> Verdict:
    """For an f that may be the truth at risk: weights that find that one find every other."""
    return at_risk if at_risk.consistent else Verdict(None, f"It depends on whether f is {doubt}.")


def _race(case: Case, rank: int, why: str, source: str, source_at_tie: str) -> Verdict:
    """Theory n leads by 2**(n/2) for each parameter of the first theory that has any weight.

    So the prior is consistent just when that lead times W_n tends to 0.
    """
    weights = case.weights
    if weights.rate is None:
        return undeclared()
    weighted = weights.log_w(np.arange(DOUBLINGS)) > -math.inf
    first = int(np.append(weighted, True).argmax())
    parameters = rank * 2**first
    bound = _threshold(parameters)
    if first:
        why = f"With no weight below k = {first}, the threshold is {bound}. {why}"
    margin = weights.rate - parameters * math.log(2) / 2
    if abs(margin) < TIE * parameters:
        if weights.drift is None:
            return undeclared(f"It depends on whether the tail weights fall faster than {bound}")
        margin, source = -weights.drift, source_at_tie
    if margin == 0:
        reason = f"{why}, and the tail weights fall exactly like {bound}."
        return Verdict(False, f"{reason} Theories k ≥ n keep a share that never dies out.", source)
    if margin > 0:
        reason = f"{why}, but the tail weights fall faster than {bound}, which holds it back."
        return Verdict(True, reason, source)
    reason = f"{why}, and the tail weights fall more slowly than {bound}, so theories k ≥ n win."
    return Verdict(False, reason, source)


def _threshold(parameters: int) -> str:
    """2**(-parameters * n/2), in plain text."""
    if parameters > _LONGEST_EXPONENT:
        return "a very high power of (1/2)ⁿ"
    base, times = ("1/√2", parameters) if parameters % 2 else ("1/2", parameters // 2)
    return f"({base}){raised(times) if times > 1 else ''}ⁿ"

"""Functions of the controls that they name."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from bayesnb.labs.controls import Control, Listed
from bayesnb.labs.errors import LabError

MAX_STATES = 200_000
# More than the states of any one function in the book, and a bound on a long session's memory.
MAX_REMEMBERED = 4096
# A hand that draws makes 60 states a second, and returns to none of them.
MAX_REMEMBERED_UNLISTED = 128

State = Mapping[str, Any]


@dataclass(frozen=True)
class Quantity:
    """Something that follows from the named parts of a state."""

    names: frozenset[str]
    at: Callable[[State], Any]
    unlisted: bool = False  # whether it follows from a control whose values cannot be listed

    @classmethod
    def of(cls, function: Callable[..., Any], *parts: Quantity) -> Quantity:
        """`function` of the values of `parts`."""
        names = frozenset(name for part in parts for name in part.names)
        unlisted = any(part.unlisted for part in parts)
        return cls(names, lambda state: function(*[part.at(state) for part in parts]), unlisted)

    def then(self, function: Callable[[Any], Any]) -> Quantity:
        """`function` of this quantity."""
        return Quantity.of(function, self)

    def given(self, name: str, value: Any) -> Quantity:
        """This quantity with one argument held at `value`."""
        names = self.names - {name}
        return replace(self, names=names, at=lambda state: self.at({**state, name: value}))

    def remembered(self) -> Quantity:
        """The same quantity, computed once for each state."""
        known: dict[Hashable, tuple[list[Any], Any]] = {}
        limit = MAX_REMEMBERED_UNLISTED if self.unlisted else MAX_REMEMBERED

        def recall(state: State) -> Any:
            values = [state[name] for name in self.names]
            key = tuple(map(_key, values))
            if key not in known:
                if len(known) >= limit:
                    del known[next(iter(known))]
                known[key] = values, self.at(state)  # holding the values keeps their ids unique
            return known[key][1]

        return replace(self, at=recall)


def _key(value: Any) -> Any:
    return (type(value), value) if isinstance(value, int | float | str) else id(value)


class Scope:
    """The names that a lab's functions may take: its controls, and what is derived from them."""

    def __init__(
        self, controls: Mapping[str, Control], derived: Mapping[str, Any], remembers: bool = False
    ) -> None:
        self.controls, self._remembers = controls, remembers
        self.opening = {name: control.initial for name, control in controls.items()}
        self._derived: dict[str, Quantity] = {}
        for name, function in derived.items():
            if name in controls:
                raise LabError(f"{name!r} names both a control and something derived; rename one")
            self._derived[name] = self.read(function).remembered()

    def read(self, source: Any, also: Iterable[str] = ()) -> Quantity:
        """The quantity that `source` stands for: a function, a name, or a constant.

        A parameter that has a default keeps it, unless its name is known here or in `also`.
        """
        if isinstance(source, Quantity):
            return source
        if isinstance(source, str):
            unlisted = source in self.controls and not isinstance(self.controls[source], Listed)
            own = Quantity(frozenset([source]), lambda state: state[source], unlisted)
            return self._derived.get(source, own)
        if not callable(source):
            return Quantity(frozenset(), lambda _: source)
        known = {*self.controls, *self._derived, *also}
        taken = [
            each
            for each in inspect.signature(source).parameters.values()
            if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
            and (each.name in known or each.default is each.empty)
        ]
        unnamed = sum(each.kind is each.POSITIONAL_ONLY for each in taken)
        keywords = [each.name for each in taken[unnamed:]]

        def call(*values: Any) -> Any:
            return source(*values[:unnamed], **dict(zip(keywords, values[unnamed:], strict=True)))

        return Quantity.of(call, *(self.read(each.name) for each in taken))

    def rule(self, part: str, source: Any, finish: Callable[[Any], Any]) -> Rule:
        """The rule for the part of the lab that `source` computes."""
        quantity = self.read(source)
        if unknown := quantity.names - self.controls.keys():
            known = ", ".join([*self.controls, *self._derived]) or "none"
            raise LabError(f"{part} takes {min(unknown)!r}, which is not a control ({known})")
        controls = {name: each for name, each in self.controls.items() if name in quantity.names}
        return Rule(part, quantity.remembered() if self._remembers else quantity, controls, finish)


@dataclass(frozen=True)
class Rule:
    """How one part of a lab, a mark or the sentence, follows from the controls that it names."""

    part: str
    quantity: Quantity
    controls: Mapping[str, Control]
    finish: Callable[[Any], Any]

    @property
    def names(self) -> tuple[str, ...]:
        """The controls named, in the lab's order."""
        return tuple(self.controls)

    def __call__(self, state: State) -> Any:
        try:
            return self.finish(self.quantity.at(state))
        except Exception as error:
            swept = getattr(error, "__notes__", [])
            where = ", ".join(filter(None, [self.describe(state), *swept]))
            cause = f"{type(error).__name__}: {error}"
            raise LabError(f"{self.part} failed{where and ' at '}{where}. {cause}") from error

    def describe(self, state: State) -> str:
        """The state in the words that the controls show."""
        texts = {name: each.text(state[name]) for name, each in self.controls.items()}
        return ", ".join(f"{name} = {text:.60}" for name, text in texts.items())

    def tabulate(self, controls: Mapping[str, Control]) -> np.ndarray:
        """The result in every state, with an axis for each control named."""
        grid = [each.values for name in self.names if isinstance(each := controls[name], Listed)]
        if len(grid) < len(self.names):
            raise LabError(f"{self.part} names a control whose values cannot be listed")
        shape = [len(values) for values in grid]
        if math.prod(shape) > MAX_STATES:
            raise LabError(
                f"{self.part} has {math.prod(shape):,} states and the limit is {MAX_STATES:,}; "
                "let it name fewer controls, or take larger steps"
            )
        names = self.names
        results = (self(dict(zip(names, state, strict=True))) for state in product(*grid))
        return np.fromiter(results, dtype=object).reshape(shape)

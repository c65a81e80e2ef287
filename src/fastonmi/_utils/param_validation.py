"""Parameter constraints, which public functions declare with `validate_params` and the CLI applies to its flags."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable, Collection
from functools import wraps
from numbers import Integral, Real
from operator import index
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

MAX_DRAW_COUNT = 100_000_000
MAX_THREAD_COUNT = 1024


class InvalidParameterError(ValueError, TypeError):
    """A parameter has an invalid type or value."""

    @property
    def readings(self) -> list[Any]:
        """An empty list, which exists because every ValueError of `read_cover` has this attribute."""
        return []


class Constraint(NamedTuple):
    """A predicate on a parameter value, with a description for error messages."""

    description: str  # A noun phrase that follows "must be" in the error message.
    is_satisfied: Callable[[Any], bool]

    def check_value(self, parameter_name: str, value: Any) -> None:
        """Raise InvalidParameterError if `value` violates this constraint."""
        if not self.is_satisfied(value):
            raise InvalidParameterError(f"{parameter_name} must be {self.description}; got {reprlib.repr(value)}")

    def allow_none(self) -> Constraint:
        """Return a constraint that also accepts None."""
        return Constraint(f"{self.description}, or None", lambda value: value is None or self.is_satisfied(value))


def validate_params(**constraints: Constraint) -> Callable[[FunctionT], FunctionT]:
    """Return a decorator that checks each argument against the constraint of its name. Defaults are not checked."""

    def decorate_function(function: FunctionT) -> FunctionT:
        positional_names = function.__code__.co_varnames[: function.__code__.co_argcount]
        constrained_positions = [(i, name) for i, name in enumerate(positional_names) if name in constraints]

        @wraps(function)
        def call_with_validation(*args: Any, **kwargs: Any) -> Any:
            # This fast path matters because a call on small covers takes only microseconds.
            if not (kwargs or constrained_positions):
                return function(*args)
            for position, name in constrained_positions:
                if position < len(args):
                    constraints[name].check_value(name, args[position])
            for name in kwargs:
                if name in constraints:
                    constraints[name].check_value(name, kwargs[name])
            return function(*args, **kwargs)

        return cast(FunctionT, call_with_validation)

    return decorate_function


def create_choice_constraint(choices: Collection[str]) -> Constraint:
    """Return a constraint that accepts the strings in `choices`."""
    description = f"one of {', '.join(map(repr, choices))}"
    return Constraint(description, lambda value: isinstance(value, str) and value in choices)


def create_integer_constraint(min_value: float = -math.inf, max_value: float = math.inf) -> Constraint:
    """Return a constraint that accepts integers from `min_value` to `max_value` inclusive, and rejects Booleans."""
    if min_value == -math.inf:
        description = "an integer"
    elif max_value == math.inf:
        description = f"an integer of at least {min_value}"
    else:
        description = f"an integer from {min_value} to {max_value:,}"

    def is_valid_integer(value: Any) -> bool:
        is_integer = isinstance(value, (int, Integral)) and not isinstance(value, bool)
        return is_integer and min_value <= index(value) <= max_value

    return Constraint(description, is_valid_integer)


def create_real_constraint(description: str, is_in_range: Callable[[Any], bool]) -> Constraint:
    """Return a constraint that accepts the real numbers that satisfy `is_in_range`, and rejects Booleans."""
    return Constraint(
        description, lambda value: isinstance(value, Real) and not isinstance(value, bool) and is_in_range(value)
    )


BOOLEAN_CONSTRAINT = Constraint(
    "True or False", lambda value: isinstance(value, (int, np.bool_, np.integer)) and value in (0, 1)
)
SIDE_CONSTRAINT = create_choice_constraint(("x", "y"))
INTEGER_CONSTRAINT = create_integer_constraint()
COUNT_CONSTRAINT = create_integer_constraint(min_value=0)
DRAW_COUNT_CONSTRAINT = create_integer_constraint(min_value=2, max_value=MAX_DRAW_COUNT)
THREAD_COUNT_CONSTRAINT = create_integer_constraint(min_value=1)
WORKERS_CONSTRAINT = THREAD_COUNT_CONSTRAINT.allow_none()
BASE_CONSTRAINT = create_real_constraint(
    "a finite number greater than 1, such as 2 or math.e", lambda base: 1 < base < math.inf
)
THRESHOLD_CONSTRAINT = create_real_constraint(
    "a number in the interval [0, 1), such as 0.25", lambda threshold: 0 <= threshold < 1
)

PAIR_CONSTRAINTS = {"disjoint_pairs": BOOLEAN_CONSTRAINT, "workers": WORKERS_CONSTRAINT}
SCORE_CONSTRAINTS = {
    "base": BASE_CONSTRAINT,
    "normalized": BOOLEAN_CONSTRAINT,
    "overlapping": BOOLEAN_CONSTRAINT,
    "threshold": THRESHOLD_CONSTRAINT.allow_none(),
}


def normalize_workers(workers: int | None) -> int:
    """Return `workers` capped at MAX_THREAD_COUNT, or 0 if it is None. The kernels interpret 0 as the default."""
    return 0 if workers is None else min(index(workers), MAX_THREAD_COUNT)

"""Every detector of an audit asks the same things about its case. Each is worked out once."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

from saidwhy.detectors.core.case import Case

T = TypeVar("T")
Ts = TypeVarTuple("Ts")


def once(work: Callable[[Case, *Ts], T]) -> Callable[[Case, *Ts], T]:
    """Remember results for as long as the case lives. A result must not hold the case, or both stay."""
    results: WeakKeyDictionary[Case, dict[tuple[*Ts], T]] = WeakKeyDictionary()

    @wraps(work)
    def remembered(case: Case, /, *arguments: *Ts) -> T:
        known = results.setdefault(case, {})
        if arguments not in known:
            known[arguments] = work(case, *arguments)
        return known[arguments]

    return remembered

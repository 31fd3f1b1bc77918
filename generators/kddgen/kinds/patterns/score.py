"""The verdict on a miner's result."""

from typing import Any

from kddgen.kinds.patterns.reasons import Example

_FAULTS = {
    "missing": "missing",
    "extra": "extra",
    "wrong_counts": "miscounted",
    "repeated": "repeated",
}


class Score(dict[str, Any]):
    """The service's JSON as a dict. Its entries are attributes too, and it is true if correct."""

    correct: bool
    missing: int
    extra: int
    wrong_counts: int
    repeated: int
    precision: float
    recall: float
    examples: list[str]

    faults: frozenset[str]
    """The sorts of fault among the examples, such as "not closed"."""

    @classmethod
    def of(
        cls, *, hits: int, examples: list[Example], missing: int, extra: int, **others: int
    ) -> "Score":
        """`hits` are the distinct found patterns that are in the key."""
        score = cls(
            correct=not (missing or extra or any(others.values())),
            missing=missing,
            extra=extra,
            **others,
            precision=hits / (hits + extra) if extra else 1.0,
            recall=hits / (hits + missing) if missing else 1.0,
            examples=[example.sentence for example in examples],
        )
        vars(score).update(score, faults=frozenset(example.fault for example in examples))
        return score

    def __bool__(self) -> bool:
        return self.correct

    def __str__(self) -> str:
        if self.correct:
            return "The result is correct."
        faults = ", ".join(f"{self[name]:,} {word}" for name, word in _FAULTS.items() if self[name])
        return "\n  ".join([f"The result is wrong: {faults}.", *self.examples])

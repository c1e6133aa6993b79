"""`check("1.2", answer)` marks an exercise. It reports, and never raises."""

from dataclasses import dataclass
from typing import Any

from exercises.answers import ANSWERS
from exercises.marking import NotTriedError


@dataclass(frozen=True)
class Verdict:
    passed: bool
    message: str

    def __repr__(self) -> str:
        return self.message


def check(exercise: str, answer: Any) -> Verdict:
    mark = ANSWERS[exercise]
    try:
        if answer is ... or (isinstance(answer, tuple) and any(part is ... for part in answer)):
            raise NotTriedError
        advice = mark(answer)
    except NotTriedError:
        return Verdict(False, "Not tried yet. Replace the ... and run this cell again.")
    except Exception as error:  # A student's function may fail in any way at all.
        advice = f"Trying your answer raised {type(error).__name__}: {error}"
    return Verdict(False, f"✘ Not yet. {advice}") if advice else Verdict(True, "✔ Correct.")

"""Why an input gets no number. Each message names the cause and what to do next."""

from collections.abc import Mapping, Sequence
from typing import Any


class Refusal(Exception):
    """`code` is stable for programs. `suggestion` holds settings that are likely to succeed."""

    def __init__(self, code: str, message: str, suggestion: Mapping[str, Any] | None = None):
        super().__init__(message)
        self.code = code
        self.message = message
        self.suggestion = dict(suggestion or {})

    def as_dict(self) -> dict[str, Any]:
        suggested = {"suggestion": self.suggestion} if self.suggestion else {}
        return {"code": self.code, "message": self.message, **suggested}


class CannotRead(Refusal):
    """The file is empty, damaged, too large or of another kind."""


class CannotAnalyse(Refusal):
    """The file was read, but the method does not allow a result from it."""


class NeedsAnswer(Refusal):
    """The file leaves `setting` open, and a guess could give a wrong result."""

    def __init__(self, code: str, message: str, setting: str, choices: Sequence[str] = ()):
        super().__init__(code, message)
        self.setting = setting
        self.choices = list(choices)
        # Series that help a person to answer. The app keeps them with the question.
        self.plot: dict[str, list[float]] = {}

    def as_dict(self) -> dict[str, Any]:
        return {**super().as_dict(), "setting": self.setting, "choices": self.choices}

"""What was worked out while reading a log, so that nothing is assumed in silence."""

from dataclasses import dataclass, field
from typing import Any

from workers.contract import Notice


@dataclass
class Findings:
    name: str
    # Settings that were left open, with the values that were used.
    inferred: dict[str, Any] = field(default_factory=dict)
    # Why, by setting.
    reasons: dict[str, str] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)

    def infer(self, setting: str, value: Any, reason: str) -> None:
        self.inferred[setting], self.reasons[setting] = value, reason

    def warn(self, code: str, message: str, **suggestion: Any) -> None:
        self.notices.append(Notice(code, message, suggestion))

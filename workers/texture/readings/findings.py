"""What an import has to tell: rows it could not judge, and what it inferred."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from workers.contract import Notice, Row

MAX_NOTICES = 100
_ROWS_NAMED = 10


@dataclass
class Findings:
    """Rows with the same fault share one notice, so a long table cannot bury the reader."""

    file_name: str
    inferred: dict[str, Any] = field(default_factory=dict)
    general: list[Notice] = field(default_factory=list)
    _rows: dict[tuple[str | None, str, str], list[int]] = field(
        default_factory=lambda: defaultdict(list)
    )
    _unlisted: int = 0

    def about_file(self, code: str, message: str) -> None:
        notice = Notice(code, f"{self.file_name}: {message}")
        if notice not in self.general and len(self.general) < MAX_NOTICES:
            self.general.append(notice)

    def about_row(self, sheet: str | None, row: int, code: str, message: str) -> None:
        if len(self._rows) >= MAX_NOTICES and (sheet, code, message) not in self._rows:
            self._unlisted += 1
        elif (rows := self._rows[sheet, code, message])[-1:] != [row]:
            rows.append(row)

    def notices(self) -> list[Notice]:
        listed = [
            Notice(code, f"{self.place(sheet)}, {_name_rows(rows)}: {message}")
            for (sheet, code, message), rows in self._rows.items()
        ]
        if self._unlisted:
            message = f"{self.file_name} has {self._unlisted:,} more faults. Correct these first."
            listed.append(Notice("more_faults", message))
        return listed + self.general

    def add_to(self, rows: list[Row]) -> None:
        """A row that still gave a result carries its own warnings."""
        warnings = defaultdict(list)
        for (sheet, code, message), numbers in self._rows.items():
            for number in numbers:
                warnings[sheet, number].append({"code": code, "message": message})
        for row in rows if warnings else ():
            if its_own := warnings.get((row.get("sheet"), row["row"])):
                row["warnings"] = its_own

    def place(self, sheet: str | None) -> str:
        return self.file_name if sheet is None else f'{self.file_name}, sheet "{sheet}"'


def _name_rows(rows: list[int]) -> str:
    named = ", ".join(map(str, rows[:_ROWS_NAMED]))
    more = f" and {len(rows) - _ROWS_NAMED:,} more" if len(rows) > _ROWS_NAMED else ""
    return f"row {named}" if len(rows) == 1 else f"rows {named}{more}"

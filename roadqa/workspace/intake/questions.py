"""What a submission asks or offers, and the answering of it."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django import forms
from django.db import transaction

from roadqa.accounts.models import User
from roadqa.jobs.models import Job
from roadqa.results.models import Submission
from roadqa.results.registry import METHODS
from roadqa.results.submitting import resubmit
from roadqa.ui.settings_form import SettingsForm, choice_label, plain_settings
from workers.contract import Quantity

CHOOSE = ("", "Choose…")


class MethodForm(forms.Form):
    method = forms.ChoiceField(
        label="Read it as",
        choices=lambda: [CHOOSE, *((name, each.spec.label) for name, each in METHODS.items())],
    )


@dataclass
class Question:
    """One open setting, or settings that are suggested, or else the choice of method."""

    method: str
    setting: str = ""
    choices: list[str] = field(default_factory=list)
    suggestion: dict[str, Any] = field(default_factory=dict)

    @property
    def key(self) -> str:
        """Equal for the files that one answer may serve."""
        parts = [self.method, self.setting, sorted(self.choices), self.suggestion]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]

    @property
    def button(self) -> str:
        if not self.suggestion:
            return "Analyse"
        titles = METHODS[self.method].spec.settings.model_fields
        said = (f"{(titles[n].title or n).lower()} {it}" for n, it in self.suggestion.items())
        return f"Analyse with {' and '.join(said)}"

    def form(
        self, quantities: Mapping[str, Quantity], data: Any = None, **options: Any
    ) -> forms.Form:
        if not self.setting:
            return (forms.Form if self.suggestion else MethodForm)(data, **options)
        model = METHODS[self.method].spec.settings
        form = SettingsForm(model, data, only=[self.setting], **options)
        asked = form.fields[self.setting]
        if self.choices:
            named = [(each, _label(each, quantities)) for each in self.choices]
            asked = forms.ChoiceField(label=asked.label, choices=[CHOOSE, *named])
        # The question itself says more than the setting's help.
        asked.required, asked.help_text = True, ""
        form.fields[self.setting] = asked
        return form

    def amendment(self, form: forms.Form) -> dict[str, Any]:
        if self.setting or self.suggestion:
            return {"settings": self.suggestion or form.cleaned_data}
        return form.cleaned_data


def question_of(submission: Submission) -> Question | None:
    problem, method = submission.problem, submission.method
    if problem.get("code") == "unknown_kind":
        return Question("")
    if setting := problem.get("setting"):
        is_plain = setting in plain_settings(METHODS[method].spec.settings)
        return Question(method, setting, problem["choices"]) if is_plain else None
    has_succeeded = submission.job is not None and submission.job.state == Job.State.SUCCEEDED
    remarks = submission.result["warnings"] if has_succeeded and submission.result else [problem]
    suggestion = next(filter(None, (each.get("suggestion") for each in remarks)), None)
    return Question(method, suggestion=suggestion) if suggestion else None


@transaction.atomic
def answer(
    question: Question, form: forms.Form, submissions: Iterable[Submission], user: User
) -> None:
    """Leaves out any of the submissions that does not ask this, or no longer does."""
    for submission in submissions:
        if (asked := question_of(submission)) and asked.key == question.key:
            resubmit(submission, user, **question.amendment(form))


def _label(choice: str, quantities: Mapping[str, Quantity]) -> str:
    return quantities[choice].label if choice in quantities else choice_label(choice)

"""Which tests are retracted, for `training`, which stands below this app."""

from collections.abc import Collection

from roadqa.results.models import Analysis, Test


def retracted_among(test_ids: Collection[int]) -> set[int]:
    retracted = Test.objects.filter(pk__in=test_ids, analysis__state=Analysis.State.RETRACTED)
    return set(retracted.values_list("pk", flat=True))

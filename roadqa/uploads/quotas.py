"""How much an organisation has sent, and how much it may. Results never count against it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet, Sum
from django.template.defaultfilters import filesizeformat

from roadqa.accounts.models import Organisation, User
from roadqa.uploads.limits import NoRoom
from roadqa.uploads.models import Quota, Transfer, Upload
from roadqa.uploads.streams.models import Stream
from roadqa.web.logs import audit

GB = 1024**3
MOST_GB = 1_000_000
NEARLY_FULL_SHARE = 0.9


@dataclass(frozen=True)
class Usage:
    # Unfinished uploads, at their full size, and open streams.
    arriving_bytes: int
    stored_bytes: int
    quota_bytes: int | None

    @property
    def used_bytes(self) -> int:
        return self.stored_bytes + self.arriving_bytes

    @property
    def free_bytes(self) -> int | None:
        return None if self.quota_bytes is None else max(self.quota_bytes - self.used_bytes, 0)

    @property
    def is_nearly_full(self) -> bool:
        limit = self.quota_bytes
        return limit is not None and self.used_bytes >= NEARLY_FULL_SHARE * limit


def usage_of(organisation_id: int) -> Usage:
    return usages_of([organisation_id])[organisation_id]


def usages_of(organisation_ids: Collection[int]) -> dict[int, Usage]:
    quotas = Quota.objects.filter(organisation__in=organisation_ids)
    limits = dict(quotas.values_list("organisation", "limit_bytes"))
    own = {"project__organisation__in": organisation_ids}
    # Before the uploads, so that a file that arrives meanwhile is never missed by both sums.
    arriving = _totals(Transfer.objects.filter(**own, upload=None))
    arriving += _totals(Stream.objects.filter(**own).exclude(state=Stream.State.CLOSED))
    stored = _totals(Upload.objects.filter(**own))
    return {pk: Usage(arriving[pk], stored[pk], limits.get(pk)) for pk in organisation_ids}


def require_administrator(user: User) -> None:
    if not user.is_administrator:
        raise PermissionDenied("Only an administrator can set a storage quota.")


def set_quota(user: User, organisation: Organisation, limit_bytes: int | None) -> None:
    """None lifts it. A quota below what is stored removes nothing."""
    require_administrator(user)
    if limit_bytes is None:
        Quota.objects.filter(organisation=organisation).delete()
    else:
        Quota.objects.update_or_create({"limit_bytes": limit_bytes}, organisation=organisation)
    audit("quota_set", organisation_id=organisation.pk, limit_bytes=limit_bytes)


def check_quota(organisation_id: int, name: str, size: int) -> None:
    """In the transaction that adds `size` to the usage. Others wait for it, and then count it."""
    if not Quota.objects.select_for_update().filter(organisation=organisation_id).first():
        return
    usage = usage_of(organisation_id)
    if usage.used_bytes + size > (usage.quota_bytes or 0):
        # The sender may be a guest of the organisation, who is not shown its figures.
        raise NoRoom(
            f"The storage quota of this project's organisation has no room for {name}"
            f"{f' ({filesizeformat(size)})' if size > 1024**2 else ''}. Ask your administrator to "
            "raise it under Organisations, Storage, then send this again.",
            code="quota_full",
        )


def _totals(rows: QuerySet) -> Counter[int]:
    sums = rows.order_by().values_list("project__organisation").annotate(Sum("size"))
    return Counter({organisation_id: int(total or 0) for organisation_id, total in sums})

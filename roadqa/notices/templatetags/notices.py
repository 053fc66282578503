from typing import Any

from django import template
from django.db import connection
from django.db.models import QuerySet

from roadqa.accounts.models import User
from roadqa.notices.models import Notice
from roadqa.web.prepared import prepared

register = template.Library()


@register.simple_tag
def unread_count(user: User) -> int:
    if not user.is_active:
        return 0
    unread, parameters = _unread(user.pk)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT COUNT(*) FROM ({unread}) AS unread", parameters)
        return cursor.fetchone()[0]


@prepared
def _unread(user_id: int) -> QuerySet[Notice, Any]:
    return Notice.objects.of(User(pk=user_id, is_active=True)).unread().order_by().values("pk")

from django import template

from roadqa.accounts.models import User
from roadqa.notices.models import Notice

register = template.Library()


@register.simple_tag
def unread_count(user: User) -> int:
    return Notice.objects.of(user).unread().count()

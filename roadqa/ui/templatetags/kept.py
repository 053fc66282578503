"""For the rows of long lists, which are mostly the same from one request to the next."""

from typing import Any

from django import template
from django.db.models import Model
from django.template.base import FilterExpression, Parser, Token, token_kwargs
from django.utils import timezone

MOST_KEPT = 1000

register = template.Library()


class KeptNode(template.Node):
    def __init__(self, given: dict[str, FilterExpression], nodelist: template.NodeList):
        self.given, self.nodelist = given, nodelist
        self._texts: dict[tuple[Any, ...], str] = {}

    def render(self, context: template.Context) -> str:
        values = {name: each.resolve(context) for name, each in self.given.items()}
        key = (timezone.get_current_timezone(), *map(_key_of, values.values()))
        if (text := self._texts.get(key)) is None:
            if len(self._texts) >= MOST_KEPT:
                self._texts.clear()
            text = self._texts[key] = self.nodelist.render(context.new(values))
        return text


def _key_of(value: Any) -> tuple[Any, ...]:
    """With its type, since equal values may read differently: 1 and 1.0, or text and markup."""
    if isinstance(value, list | tuple):
        return tuple(map(_key_of, value))
    if isinstance(value, dict):
        return _key_of(list(value.items()))
    if isinstance(value, Model):
        raise TypeError("A row stays equal to itself when it changes. Give {% kept %} its fields.")
    return type(value), value


@register.tag
def kept(parser: Parser, token: Token) -> KeptNode:
    """Like `with`, but its inside sees only these values, and is rendered once for equal ones."""
    given = token_kwargs(token.split_contents()[1:], parser)
    nodelist = parser.parse(("endkept",))
    parser.delete_first_token()
    return KeptNode(given, nodelist)

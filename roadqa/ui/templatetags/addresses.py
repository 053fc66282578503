"""Django's `url` tag with a memory, since finding the same addresses took a tenth of a page."""

from functools import lru_cache

from django import template
from django.template import defaulttags
from django.template.base import Parser, Token
from django.urls import reverse
from django.utils.html import escape

register = template.Library()


class AddressNode(template.Node):
    def __init__(self, plain: defaulttags.URLNode):
        self.given = [plain.view_name, *plain.args]

    def render(self, context: template.Context) -> str:
        address = _address(*(str(each.resolve(context)) for each in self.given))
        return escape(address) if context.autoescape else address


@lru_cache(maxsize=4096)
def _address(name: str, *parts: str) -> str:
    return reverse(name, args=parts)


@register.tag
def url(parser: Parser, token: Token) -> template.Node:
    plain = defaulttags.url(parser, token)
    return plain if plain.asvar or plain.kwargs else AddressNode(plain)

from django import template

from roadqa.results.review.retests import name_beside

register = template.Library()
register.filter(name_beside)

"""A module here adds one feature to the walk.

It has `RULES`, as in `tests.access.rules`, and `add(project, people, send)`. That makes one of
everything that its addresses name, each carrying `world.SECRET`, and returns the ids for any route
and those for particular routes (`world.for_routes`). It may add people to `people`.
"""

from importlib import import_module
from pkgutil import iter_modules


def features():
    return [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]

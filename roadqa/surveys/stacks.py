"""Setting up and changing a site's layer stack. Pages and the API both come here."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.core.exceptions import ValidationError

from roadqa.projects.layer_names import LayerNames
from roadqa.projects.models import Layer, LayerSection, Project, Site
from roadqa.projects.names import name_words
from roadqa.projects.road import road_of
from roadqa.surveys.changes import changing_works
from roadqa.surveys.road_changes import release_layer
from roadqa.surveys.units import units_of
from workers.refusals import Refusal

MOST_LAYERS, MOST_SECTIONS = 20, 2000
# Each field's unit, and its least and greatest value.
RANGES = {
    "thickness_mm": ("thickness", 2, 2000),
    "density_t_m3": ("density", 0.5, 4),
    "extra_width_m": ("width", 0, 10),
    "width_m": ("width", 0, 50),
    "end_width_m": ("width", 0, 50),
}
COPIED = ("name", "thickness_mm", "density_t_m3", "extra_width_m", "mix")
_SURFACING = (("Binder course", 60, 2.4, 0), ("Surface course", 40, 2.4, 0))
# A label, and layers from the bottom up as the first four of COPIED. They are starting points.
PRESETS: dict[str, tuple[str, Sequence[tuple[str, float, float, float]]]] = {
    "flexible": (
        "New asphalt road",
        (("Sub-base", 200, 2.1, 0.3), ("Base course", 120, 2.35, 0.1), *_SURFACING),
    ),
    "semi_rigid": (
        "Asphalt on a cement-bound base",
        (
            *(("Sub-base", 200, 2.1, 0.4), ("Cement-bound base", 180, 2.25, 0.2)),
            *(("Lower course", 80, 2.4, 0), *_SURFACING),
        ),
    ),
    "rigid": ("Concrete road", (("Sub-base", 150, 2.1, 0.3), ("Concrete slab", 250, 2.4, 0))),
    "inlay": ("Resurfacing in two courses", _SURFACING),
    "overlay": ("Single overlay", _SURFACING[1:]),
}


def start_stack(site: Site, preset: str = "", copy_from: Site | None = None) -> None:
    """A copy leaves out the other site's sections, whose chainages mean nothing here."""
    with changing_works(site.project):
        if site.layers.exists():
            raise Refusal("has_stack", f"{site} already has layers. Change those, or remove them.")
        if copy_from:
            stack = [[getattr(each, name) for name in COPIED] for each in copy_from.layers.all()]
        else:
            stack = list(map(list, PRESETS[preset][1])) if preset else []
        if not stack:
            raise Refusal("no_stack", "Choose a preset, or a site that has layers.")
        Layer.objects.bulk_create(
            Layer(site=site, order=order, **dict(zip(COPIED, values, strict=False)))
            for order, values in enumerate(stack, start=1)
        )


def save_layer(site: Site, layer: Layer, **fields: Any) -> Layer:
    """Layers at or above its `order` move up to make room. A new one goes on top by default."""
    with changing_works(site.project) as site_ids:
        site_ids.add(site.pk)
        others = list(site.layers.exclude(pk=layer.pk))
        order = fields.pop("order", None) or (layer.order if layer.pk else MOST_LAYERS)
        _assign(layer, site.project, site=site, **fields)
        if any(name_words(other.name) == name_words(layer.name) for other in others):
            raise ValidationError({"name": f"{site} already has a layer of this name."})
        _refuse_renaming(site, layer)
        if len(others) >= MOST_LAYERS:
            raise ValidationError(f"A site has at most {MOST_LAYERS} layers.")
        layer.save()
        others.insert(order - 1, layer)
        _renumber(others)
    return layer


def _refuse_renaming(site: Site, layer: Layer) -> None:
    """Lots, limits and tests know a layer by its name."""
    old = site.layers.filter(pk=layer.pk).values_list("name", flat=True).first()
    if old is None or name_words(old) == name_words(layer.name):
        return
    is_among = LayerNames(site.project).is_among
    in_lots = set(site.project.lots.filter(site=site).values_list("layer", flat=True))
    if is_among(old, in_lots):
        fault = f"{site} has lots of “{old}”, which would lose their results. Keep the name."
        raise ValidationError({"name": fault})
    others = Layer.objects.filter(site__project=site.project).exclude(pk=layer.pk)
    is_needed = "" in in_lots or not is_among(old, others.values_list("name", flat=True))
    if is_needed and is_among(old, _limited_layers(site.project)):
        fault = f"A limit is for “{old}”, and would stop applying. Keep the name, or change"
        raise ValidationError({"name": f"{fault} that limit first."})


def _limited_layers(project: Project) -> Iterable[str]:
    in_force = project.specifications.first()
    return in_force.limits.values_list("layer", flat=True) if in_force else ()


def remove_layer(layer: Layer) -> None:
    with changing_works(layer.site.project) as site_ids:
        site_ids.add(layer.site_id)
        release_layer(layer)
        layer.delete()
        _renumber(list(layer.site.layers.all()))


def save_sections(site: Site, sections: Sequence[LayerSection], **fields: Any) -> None:
    """Gives each the same fields, as a bridge does to every layer that stops at it."""
    with changing_works(site.project) as site_ids:
        site_ids.add(site.pk)
        for section in sections:
            _assign(section, site.project, **fields)
            _check_section(site, section)
            section.save()
        if LayerSection.objects.filter(layer__site=site).count() > MOST_SECTIONS:
            raise ValidationError(f"A site has at most {MOST_SECTIONS:,} sections. Split the site.")


def remove_section(section: LayerSection) -> None:
    with changing_works(section.layer.site.project) as site_ids:
        site_ids.add(section.layer.site_id)
        section.delete()


def _renumber(layers: list[Layer]) -> None:
    for order, layer in enumerate(layers, start=1):
        layer.order = order
    Layer.objects.bulk_update(layers, ["order"])


def _assign(row: Layer | LayerSection, project: Project, **fields: Any) -> None:
    for name, value in fields.items():
        if name in RANGES and value is not None:
            unit, least, most = RANGES[name]
            if not least <= value <= most:
                ends = " to ".join(map(units_of(project)[unit].text, (least, most)))
                raise ValidationError({name: f"Give a {unit} from {ends}."})
        setattr(row, name, value)


def _check_section(site: Site, section: LayerSection) -> None:
    if section.layer.site_id != site.pk or section.lane_id not in (None, *road_of(site).lanes):
        raise ValidationError(f"Choose a layer and a lane of {site}.")
    if section.from_m > section.to_m:
        section.from_m, section.to_m = section.to_m, section.from_m
        if section.end_width_m is not None:
            section.width_m, section.end_width_m = section.end_width_m, section.width_m
    if section.from_m == section.to_m or section.to_m <= 0 or section.from_m >= site.length_m:
        raise ValidationError({"to_m": f"Give two different chainages on {site}."})
    if section.end_width_m is not None and section.width_m is None:
        raise ValidationError({"width_m": "A taper needs the width at both its ends."})
    differences = (section.width_m, section.thickness_mm, section.density_t_m3, section.mix_id)
    if not section.is_gap and all(each is None for each in differences):
        raise ValidationError("Say what differs here, or that the layer is left out.")

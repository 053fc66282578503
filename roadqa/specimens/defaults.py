from typing import Any

from roadqa.projects.models import Project
from roadqa.specimens.models import TextureSettings
from workers.contract import MethodSpec
from workers.texture.frame.settings import FrameSettings


def project_defaults(project: Project, spec: MethodSpec) -> dict[str, Any]:
    """Those of the project's choices that this method has a setting for."""
    chosen = TextureSettings.of(project)
    return {name: value for name, value in chosen.items() if name in project_names(spec)}


def project_names(spec: MethodSpec) -> set[str]:
    """The project's spike factor is for its lasers. Photos have no glints to remove."""
    lasers_only = {"spike_factor"} if issubclass(spec.settings, FrameSettings) else set()
    return spec.settings.model_fields.keys() - lasers_only

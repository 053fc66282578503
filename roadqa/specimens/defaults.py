from typing import Any

from roadqa.projects.models import Project
from roadqa.specimens.models import TextureSettings
from workers.contract import MethodSpec


def project_defaults(project: Project, spec: MethodSpec) -> dict[str, Any]:
    """Those of the project's choices that this method has a setting for."""
    chosen = TextureSettings.of(project)
    return {name: value for name, value in chosen.items() if name in spec.settings.model_fields}

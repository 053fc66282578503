"""How a project reduces texture and friction tests, and the column mappings it has confirmed."""

from typing import Any

from django.db import models

from roadqa.accounts.models import Organisation
from roadqa.projects.models import Project
from roadqa.specimens.photos.models import Photo, PhotoDrop

__all__ = ["ColumnMapping", "Photo", "PhotoDrop", "TextureSettings"]


class TextureSettings(models.Model):
    """A project's defaults, under the names that the methods' own settings have."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    chosen = models.JSONField(default=dict)
    # The regression options behind the map's predicted BPN.
    friction_layer = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Texture settings of {self.project}"

    @classmethod
    def of(cls, project: Project) -> dict[str, Any]:
        stored = cls.objects.filter(project=project).first()
        return stored.chosen if stored else {}


class ColumnMapping(models.Model):
    """Confirmed once, then used for every table of the organisation's with the same headings."""

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="+")
    signature = models.CharField(max_length=64)
    mapping = models.JSONField()
    # The latest answer to each question that such a table has asked, by setting.
    answers = models.JSONField(default=dict)
    confirmed_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["organisation", "signature"], name="one_mapping_each")
        ]

    def __str__(self) -> str:
        return ", ".join(self.mapping)

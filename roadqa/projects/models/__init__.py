from roadqa.projects.models.place import Placed, Source, TestPoint, WheelPath
from roadqa.projects.models.project import Mix, Project, ProjectRole, ProjectScoped, Role
from roadqa.projects.models.site import Carriageway, Direction, Lane, Site

__all__ = [
    "Carriageway",
    "Direction",
    "Lane",
    "Mix",
    "Placed",
    "Project",
    "ProjectRole",
    "ProjectScoped",
    "Role",
    "Site",
    "Source",
    "TestPoint",
    "WheelPath",
]

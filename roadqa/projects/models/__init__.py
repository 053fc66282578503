from roadqa.projects.models.invitation import ProjectInvitation
from roadqa.projects.models.layer import Layer, LayerSection
from roadqa.projects.models.place import Placed, Source, TestPoint, WheelPath
from roadqa.projects.models.project import Mix, Project, ProjectRole, ProjectScoped, Role
from roadqa.projects.models.site import Carriageway, Direction, Lane, Site

__all__ = [
    "Carriageway",
    "Direction",
    "Lane",
    "Layer",
    "LayerSection",
    "Mix",
    "Placed",
    "Project",
    "ProjectInvitation",
    "ProjectRole",
    "ProjectScoped",
    "Role",
    "Site",
    "Source",
    "TestPoint",
    "WheelPath",
]

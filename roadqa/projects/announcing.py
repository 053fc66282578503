"""Tells higher apps that a project's settings or mixes have changed."""

from collections.abc import Callable

_FOLLOWERS: list[Callable[[int], None]] = []


def register_settings_follower(follower: Callable[[int], None]) -> None:
    """It takes the project's id."""
    _FOLLOWERS.append(follower)


def settings_changed(project_id: int) -> None:
    for follow in _FOLLOWERS:
        follow(project_id)

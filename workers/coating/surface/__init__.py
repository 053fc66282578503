"""Segments the stones' surface into bare stone and insufficient, thin and thick film."""

from workers.coating.surface.segmenting import Surface, segment

__all__ = ["Surface", "segment"]

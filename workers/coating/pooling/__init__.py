"""Coating results as laboratories exchange them: tables, archives and stripped images."""

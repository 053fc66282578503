from roadqa.coating.models.laboratory import BarePhoto, BlindEntry, GradeTree
from roadqa.coating.models.review import Correction, Reading
from roadqa.coating.models.tray import Estimate, Tray

__all__ = ["BarePhoto", "BlindEntry", "Correction", "Estimate", "GradeTree", "Reading", "Tray"]

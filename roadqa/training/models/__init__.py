from roadqa.training.models.run import Comparison, DataSet, Run
from roadqa.training.models.version import ModelVersion, Promotion, Validation, organisation_folder

__all__ = [
    "Comparison",
    "DataSet",
    "ModelVersion",
    "Promotion",
    "Run",
    "Validation",
    "organisation_folder",
]

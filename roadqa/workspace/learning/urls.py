from django.urls import path

from roadqa.workspace.learning.api import training as training_api
from roadqa.workspace.learning.api import versions as versions_api
from roadqa.workspace.learning.pages import comparing, overview, training, versions

MODELS = "projects/<int:project_id>/models/"
METHOD = f"{MODELS}<slug:method>/"
VERSION = f"{METHOD}versions/<int:number>/"
RUN = f"{METHOD}runs/<int:run_id>/"
COMPARISON = f"{METHOD}comparisons/<int:comparison_id>/"
WITHDRAW = f"{METHOD}validations/<int:validation_id>/withdraw/"

pages = [
    path(MODELS, overview.overview, name="models"),
    path(METHOD, overview.overview, name="models-of"),
    path(f"{METHOD}rerun/", overview.rerun, name="model-rerun"),
    path(VERSION, versions.card, name="model-card"),
    path(f"{VERSION}promote/", versions.promote, name="model-promote"),
    path(f"{VERSION}roll-back/", versions.roll_back, name="model-roll-back"),
    path(WITHDRAW, versions.withdraw, name="model-withdraw"),
    path(f"{METHOD}train/", training.choose, name="model-train"),
    path(RUN, training.watch, name="model-run"),
    path(f"{RUN}cancel/", training.cancel, name="model-run-cancel"),
    path(f"{RUN}resume/", training.resume, name="model-run-resume"),
    path(f"{RUN}discard/", training.discard, name="model-run-discard"),
    path(f"{METHOD}compare/", comparing.compare, name="model-compare"),
    path(COMPARISON, comparing.side_by_side, name="model-comparison"),
]

_VIEWS = [
    (MODELS, versions_api.Trainables, "trainables"),
    (f"{METHOD}versions/", versions_api.Versions, "versions"),
    (VERSION, versions_api.Version, "version"),
    (f"{VERSION}file/", versions_api.VersionFile, "file"),
    (f"{VERSION}promote/", versions_api.Promote, "promote"),
    (f"{VERSION}roll-back/", versions_api.RollBack, "roll-back"),
    (f"{METHOD}promotions/", versions_api.Promotions, "promotions"),
    (f"{METHOD}validations/", versions_api.Validations, "validations"),
    (WITHDRAW, versions_api.Withdraw, "withdraw"),
    (f"{METHOD}imports/", versions_api.Imports, "imports"),
    (f"{METHOD}rerun/", versions_api.Rerun, "rerun"),
    (f"{METHOD}examples/", training_api.Examples, "examples"),
    (f"{METHOD}data-sets/", training_api.DataSets, "data-sets"),
    (f"{METHOD}data-sets/<int:data_set_id>/file/", training_api.DataSetFile, "data-set-file"),
    (f"{METHOD}runs/", training_api.Runs, "runs"),
    (RUN, training_api.OneRun, "run"),
    (f"{RUN}cancel/", training_api.CancelRun, "run-cancel"),
    (f"{RUN}resume/", training_api.ResumeRun, "run-resume"),
    (f"{METHOD}comparisons/", training_api.Comparisons, "comparisons"),
    (COMPARISON, training_api.OneComparison, "comparison"),
]
api = [path(route, view.as_view(), name=f"api-model-{name}") for route, view, name in _VIEWS]

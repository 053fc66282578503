"""Who may use each route. A new route fails the walk until it is listed here."""

IN_PROJECT = {"viewer", "technician", "manager", "owner"}
EVERYONE_SIGNED_IN = IN_PROJECT | {"colleague", "stranger", "administrator"}

ANYONE = EVERYONE_SIGNED_IN | {"signed out"}
SIGNED_IN = EVERYONE_SIGNED_IN
IN_AN_ORGANISATION = SIGNED_IN - {"administrator"}
VIEWER = IN_PROJECT
TECHNICIAN = {"technician", "manager", "owner"}
MANAGER = {"manager", "owner"}
MEMBER = {"technician", "manager", "owner", "colleague", "administrator"}
OWNER = {"owner", "administrator"}
ADMINISTRATOR = {"administrator"}
# The technician's own token and transfer.
HOLDER = {"technician"}
NOBODY = set()

# Who may read, who may write, and the routes.
RULES = [
    (ANYONE, ANYONE, "healthz api-schema organisation-join project-join"),
    (ANYONE, ANYONE, "account_login account_logout account_reset_password"),
    (ANYONE, ANYONE, "account_reset_password_done account_reset_password_from_key"),
    (ANYONE, ANYONE, "sign-in-code sign-in-link sign-in-set-up sso-welcome"),
    # No provider is set up.
    (NOBODY, NOBODY, "sso-start sso-callback"),
    (SIGNED_IN, SIGNED_IN, "account-sign-in account-two-step sso-unlink"),
    (ADMINISTRATOR, ADMINISTRATOR, "installation-sign-in person-remove api-people api-person"),
    (ADMINISTRATOR, ADMINISTRATOR, "api-person-two-step api-person-sso"),
    # There is an administrator, so the link is spent.
    (NOBODY, NOBODY, "setup"),
    (SIGNED_IN, SIGNED_IN, "home account account_change_password account-tokens sample-file"),
    (SIGNED_IN, SIGNED_IN, "project-new api-me api-tokens api-methods api-projects"),
    (SIGNED_IN, IN_AN_ORGANISATION, "sample-add api-sample-add"),
    (HOLDER, HOLDER, "account-token-revoke api-token api-transfer"),
    (SIGNED_IN, ADMINISTRATOR, "organisations api-organisations"),
    (ADMINISTRATOR, ADMINISTRATOR, "installation-settings installation-people"),
    (ADMINISTRATOR, ADMINISTRATOR, "person-reset-link person-standing api-installation"),
    (MEMBER, OWNER, "organisation api-organisation api-members api-member"),
    (OWNER, OWNER, "organisation-edit member-owner member-remove invitation-revoke"),
    (OWNER, OWNER, "api-invitations api-invitation"),
    # Project settings
    (VIEWER, MANAGER, "project-settings project-people project-mixes project-methods"),
    (VIEWER, MANAGER, "project-quantities api-project api-roles api-role api-mixes api-mix"),
    (VIEWER, MANAGER, "api-method-settings api-own-line api-quantities api-quantity"),
    (MANAGER, MANAGER, "role-change role-remove project-invitation-revoke mix-edit mix-delete"),
    (MANAGER, MANAGER, "methods-rerun quantity-edit quantity-delete mapping-forget sample-remove"),
    (MANAGER, MANAGER, "api-project-invitations api-project-invitation api-methods-rerun"),
    (MANAGER, MANAGER, "api-sample api-mappings api-mapping"),
    # Files and jobs
    (VIEWER, TECHNICIAN, "api-jobs api-job api-uploads api-upload api-upload-file"),
    (VIEWER, TECHNICIAN, "api-submissions api-submission"),
    (VIEWER, MANAGER, "files files-tray submission"),
    (TECHNICIAN, TECHNICIAN, "api-job-cancel api-job-retry api-transfers api-submission-analyse"),
    (TECHNICIAN, TECHNICIAN, "api-submission-cancel api-submission-retry files-places"),
    (TECHNICIAN, TECHNICIAN, "submission-answer submission-columns submission-rerun"),
    (TECHNICIAN, TECHNICIAN, "submission-read-as submission-cancel submission-retry"),
    (TECHNICIAN, TECHNICIAN, "submission-retract"),
    # The map and its data
    (VIEWER, NOBODY, "live api-events api-map-roads api-layers api-tile api-strip"),
    (VIEWER, NOBODY, "api-measurements api-measurements-csv api-measurements-geojson"),
    (VIEWER, NOBODY, "api-measurements-xlsx api-measurements-gpkg"),
    (VIEWER, NOBODY, "api-tests-csv api-tests-geojson api-tests-xlsx api-tests-gpkg"),
    (VIEWER, MANAGER, "project-map map-unplaced"),
    # Tests
    (VIEWER, MANAGER, "tests test test-panel api-test-along"),
    (VIEWER, TECHNICIAN, "api-tests api-test"),
    (VIEWER, NOBODY, "api-test-artefact"),
    (TECHNICIAN, TECHNICIAN, "tests-edit tests-retract test-rerun test-edit test-move"),
    (TECHNICIAN, TECHNICIAN, "test-retract test-reinstate reading-new reading-preview"),
    (TECHNICIAN, TECHNICIAN, "reading-correct api-test-move api-test-retract api-test-reinstate"),
    (TECHNICIAN, TECHNICIAN, "api-readings api-reading"),
    # Photos
    (SIGNED_IN, SIGNED_IN, "photo-frame"),
    (VIEWER, MANAGER, "photos photo-batch-card photo-agreement api-photo-agreement"),
    (VIEWER, TECHNICIAN, "photo-batch api-photo-drops api-photo-drop"),
    (VIEWER, NOBODY, "api-thumbnail"),
    (TECHNICIAN, TECHNICIAN, "photo-regroup api-photo-regroup"),
    (MANAGER, MANAGER, "api-photo-validation"),
    # Friction
    (VIEWER, MANAGER, "friction api-friction api-friction-pairs api-friction-csv"),
    (VIEWER, MANAGER, "api-friction-layer"),
    (MANAGER, MANAGER, "friction-layer"),
    # Models
    (VIEWER, MANAGER, "models models-of model-card api-model-trainables api-model-versions"),
    (VIEWER, MANAGER, "api-model-version api-model-promotions api-model-validations"),
    (VIEWER, MANAGER, "api-model-rerun"),
    (MANAGER, MANAGER, "model-rerun model-promote model-roll-back model-withdraw model-train"),
    (MANAGER, MANAGER, "model-run model-run-cancel model-run-resume model-run-discard"),
    (MANAGER, MANAGER, "model-compare model-comparison api-model-file api-model-promote"),
    (MANAGER, MANAGER, "api-model-roll-back api-model-withdraw api-model-imports"),
    (MANAGER, MANAGER, "api-model-examples api-model-data-sets api-model-data-set-file"),
    (MANAGER, MANAGER, "api-model-runs api-model-run api-model-run-cancel api-model-run-resume"),
    (MANAGER, MANAGER, "api-model-comparisons api-model-comparison"),
    # The road
    (VIEWER, MANAGER, "road site api-sites api-site api-site-centreline api-carriageways"),
    (VIEWER, MANAGER, "api-carriageway api-lanes api-lane"),
    (MANAGER, MANAGER, "site-new site-draw road-resume road-import site-redraw site-delete"),
    (MANAGER, MANAGER, "site-layout lane-new lane-edit lane-remove carriageway-new"),
    (MANAGER, MANAGER, "carriageway-edit carriageway-remove api-site-layout api-road-import"),
    (MANAGER, MANAGER, "api-road-preview api-road-systems"),
    (VIEWER, MANAGER, "test-points"),
    (VIEWER, TECHNICIAN, "api-test-points api-test-point"),
    (TECHNICIAN, TECHNICIAN, "test-point-new test-point-edit test-point-delete"),
]

from django.apps import AppConfig


class WorkspaceConfig(AppConfig):
    name = "roadqa.workspace"

    def ready(self) -> None:
        from roadqa.jobs.handlers import (
            register_chore,
            register_guard,
            register_handler,
            register_warm_up,
        )
        from roadqa.results.registry import register
        from roadqa.workspace import leaving
        from roadqa.workspace.handover.jobs import EXPORT, IMPORT, require_manager
        from roadqa.workspace.learning.rerunning import RERUN_JOB
        from roadqa.workspace.roads.changes import FOLLOW_JOB
        from roadqa.workspace.roads.method import ROAD, STORE

        register(ROAD)
        leaving.register()
        register_chore("roadqa.workspace.home.overviews:tell_of_late_layers")
        register_warm_up(STORE)
        register_handler(FOLLOW_JOB, "roadqa.workspace.roads.changes:follow_in_steps")
        register_handler(RERUN_JOB, "roadqa.workspace.learning.rerunning:queue_reruns")
        for kind, function in ((EXPORT, "export_project"), (IMPORT, "import_project")):
            register_handler(kind, f"roadqa.workspace.handover.jobs:{function}")
            register_guard(kind, require_manager)
        register_handler("sample", "roadqa.workspace.samples.job:generate")

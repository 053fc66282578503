from django.apps import AppConfig


class GisConfig(AppConfig):
    name = "roadqa.workspace.gis"

    def ready(self) -> None:
        from roadqa.jobs.events import register_topic_follower
        from roadqa.jobs.handlers import register_chore, register_handler
        from roadqa.workspace.gis.postgis.asking import DRAW_JOB, follow_change

        register_handler(DRAW_JOB, "roadqa.workspace.gis.postgis.drawing:draw_in_job")
        register_chore("roadqa.workspace.gis.postgis.drawing:keep_up")
        register_topic_follower(("results", "sites", "lots"), follow_change)

from django.apps import AppConfig


class ResultsConfig(AppConfig):
    name = "roadqa.results"

    def ready(self) -> None:
        from roadqa.jobs.handlers import register_handler

        register_handler("inspect", "roadqa.results.pipeline:inspect")
        register_handler("analyse", "roadqa.results.pipeline:analyse")

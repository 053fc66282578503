from django.apps import AppConfig


class InterlabConfig(AppConfig):
    name = "roadqa.interlab"

    def ready(self) -> None:
        from roadqa.jobs.handlers import register_handler

        register_handler("round_file", "roadqa.interlab.rounds.reading.read_file")

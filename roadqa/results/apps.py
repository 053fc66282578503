from django.apps import AppConfig


class ResultsConfig(AppConfig):
    name = "roadqa.results"

    def ready(self) -> None:
        from roadqa.jobs.handlers import register_chore, register_handler, register_live_warm_up
        from roadqa.results.retracted import retracted_among
        from roadqa.training.validations import lapse_finders

        lapse_finders.append(retracted_among)
        register_handler("inspect", "roadqa.results.pipeline:inspect")
        register_handler("analyse", "roadqa.results.pipeline:analyse")
        register_handler("read stream", "roadqa.results.streams.jobs:read_on")
        register_handler("close stream", "roadqa.results.streams.jobs:finish")
        register_live_warm_up("roadqa.results.streams.jobs:read_on")
        register_chore("roadqa.results.streams.opening:sweep_streams")

from django.apps import AppConfig


class ResultsConfig(AppConfig):
    name = "roadqa.results"

    def ready(self) -> None:
        from roadqa.jobs.events import publish
        from roadqa.jobs.handlers import register_chore, register_handler, register_live_warm_up
        from roadqa.projects.announcing import register_settings_follower
        from roadqa.results.retracted import retracted_among
        from roadqa.training.validations import lapse_finders

        lapse_finders.append(retracted_among)
        # Units and names are on every page, so each fetches all that it shows anew.
        register_settings_follower(lambda project_id: publish(project_id, "resync"))
        register_handler("inspect", "roadqa.results.pipeline:inspect")
        register_handler("analyse", "roadqa.results.pipeline:analyse")
        register_handler("read stream", "roadqa.results.streams.jobs:read_on")
        register_handler("close stream", "roadqa.results.streams.jobs:finish")
        register_live_warm_up("roadqa.results.streams.jobs:read_on")
        register_chore("roadqa.results.streams.opening:sweep_streams")

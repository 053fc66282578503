from django.apps import AppConfig


class SurveysConfig(AppConfig):
    name = "roadqa.surveys"

    def ready(self) -> None:
        from roadqa.results.measurements import register_follower
        from roadqa.results.surfaces import register_mix_source
        from roadqa.surveys.asbuilt import mixes_on_top
        from roadqa.surveys.inheriting import follow_tests

        register_follower(follow_tests)
        register_mix_source(mixes_on_top)

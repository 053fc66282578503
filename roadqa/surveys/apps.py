from django.apps import AppConfig


class SurveysConfig(AppConfig):
    name = "roadqa.surveys"

    def ready(self) -> None:
        from roadqa.results.classes import register_classes
        from roadqa.results.measurements import register_follower
        from roadqa.results.registry import register
        from roadqa.results.stretches import register_stretches
        from roadqa.results.surfaces import register_mix_source
        from roadqa.surveys.asbuilt import mixes_on_top
        from roadqa.surveys.inheriting import follow_tests
        from roadqa.surveys.on_top import ON_TOP, TOP_LAYER, layer_classes
        from roadqa.surveys.runs.method import register_surveys
        from roadqa.surveys.sheets.methods import PAVING, PLAN

        register(PAVING)
        register(PLAN)
        register_classes(TOP_LAYER.key, layer_classes)
        register_stretches(ON_TOP)

        register_surveys()
        register_follower(follow_tests)
        register_mix_source(mixes_on_top)

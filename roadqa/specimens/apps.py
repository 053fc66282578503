from django.apps import AppConfig


class SpecimensConfig(AppConfig):
    name = "roadqa.specimens"

    def ready(self) -> None:
        from roadqa.results.derived import register_derived
        from roadqa.results.registry import register
        from roadqa.specimens import laser, sheets
        from roadqa.specimens.regression.layer import PREDICTED, predicted_layer

        for method in (laser.PROFILE, laser.SCAN, sheets.READINGS):
            register(method)
        register_derived(PREDICTED.key, predicted_layer)

from django.apps import AppConfig


class SpecimensConfig(AppConfig):
    name = "roadqa.specimens"

    def ready(self) -> None:
        from roadqa.jobs.handlers import register_handler
        from roadqa.results.derived import register_derived
        from roadqa.results.registry import register
        from roadqa.specimens import laser, sheets
        from roadqa.specimens.photos.examples import TRAINABLE
        from roadqa.specimens.photos.methods import PHOTO, PHOTOSET
        from roadqa.specimens.regression.layer import PREDICTED, predicted_layer
        from roadqa.training.registry import register_trainable

        for method in (laser.PROFILE, laser.SCAN, PHOTOSET, PHOTO, sheets.READINGS):
            register(method)
        register_derived(PREDICTED.key, predicted_layer)
        register_handler("photos", "roadqa.specimens.photos.sorting:sort_drop")
        register_trainable(TRAINABLE)

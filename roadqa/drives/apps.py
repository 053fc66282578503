from django.apps import AppConfig


class DrivesConfig(AppConfig):
    name = "roadqa.drives"

    def ready(self) -> None:
        from roadqa.drives.calibrating import CALIBRATE_JOB
        from roadqa.drives.examples import TRAINABLE
        from roadqa.drives.labelled_layer import LABELLED, LABELLED_LAYER
        from roadqa.drives.method import DRIVE, follow_new_sites
        from roadqa.drives.surfaces import SURFACE, looks_of
        from roadqa.jobs.handlers import register_handler
        from roadqa.results.classes import register_classes
        from roadqa.results.measurements import register_follower
        from roadqa.results.registry import register
        from roadqa.results.streams.readers import register_reader
        from roadqa.results.stretches import register_stretches
        from roadqa.training.registry import register_trainable

        register(DRIVE)
        register_reader(DRIVE.spec.name, "roadqa.drives.live:read_on")
        register_trainable(TRAINABLE)
        register_classes(SURFACE.key, looks_of)
        register_classes(LABELLED.key, looks_of)
        register_stretches(LABELLED_LAYER)
        register_follower(follow_new_sites)
        register_handler(CALIBRATE_JOB, "roadqa.drives.tones:calibrate")

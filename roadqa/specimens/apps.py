from django.apps import AppConfig


class SpecimensConfig(AppConfig):
    name = "roadqa.specimens"

    def ready(self) -> None:
        from roadqa.results.registry import register
        from roadqa.specimens import laser, sheets

        for method in (laser.PROFILE, laser.SCAN, sheets.READINGS):
            register(method)

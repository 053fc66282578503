from importlib import import_module

from django.apps import AppConfig


class Handlers(AppConfig):
    name = "tests.jobs"
    label = "test_handlers"

    def ready(self):
        import_module("tests.jobs.handlers")

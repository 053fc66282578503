from django.apps import AppConfig


class InterlabConfig(AppConfig):
    name = "roadqa.interlab"

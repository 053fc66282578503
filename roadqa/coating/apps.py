from django.apps import AppConfig


class CoatingConfig(AppConfig):
    name = "roadqa.coating"

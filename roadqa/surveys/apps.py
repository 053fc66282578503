from django.apps import AppConfig


class SurveysConfig(AppConfig):
    name = "roadqa.surveys"

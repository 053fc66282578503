from django.apps import AppConfig

from roadqa.jobs.handlers import register_chore


class UploadsConfig(AppConfig):
    name = "roadqa.uploads"

    def ready(self) -> None:
        register_chore("roadqa.uploads.transfers:sweep_transfers")
        register_chore("roadqa.uploads.removals:finish_removals")
        register_chore("roadqa.storage.stores:tidy_store")

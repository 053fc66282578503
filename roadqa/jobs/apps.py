from django.apps import AppConfig

from roadqa.jobs.handlers import register_chore


class JobsConfig(AppConfig):
    name = "roadqa.jobs"

    def ready(self) -> None:
        register_chore("roadqa.jobs.events:prune_events")
        register_chore("roadqa.jobs.broker:prune_messages")
        register_chore("roadqa.jobs.sweep:prune_workers")
        register_chore("django.contrib.sessions.backends.db:SessionStore.clear_expired")

from django.apps import AppConfig

# Each kind of job, and its function in `roadqa.training.jobs`.
HANDLERS = {"train": "train", "compare_models": "compare", "import_model": "take_in"}


class TrainingConfig(AppConfig):
    name = "roadqa.training"

    def ready(self) -> None:
        from roadqa.jobs.handlers import register_chore, register_guard, register_handler
        from roadqa.training.rights import require_model_manager

        for kind, function in HANDLERS.items():
            register_handler(kind, f"roadqa.training.jobs:{function}")
            register_guard(kind, require_model_manager)
        register_chore("roadqa.training.storing:prune_folders")

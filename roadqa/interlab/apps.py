from django.apps import AppConfig


class InterlabConfig(AppConfig):
    name = "roadqa.interlab"

    def ready(self) -> None:
        from roadqa.interlab.contributing import PREPARE_JOB
        from roadqa.interlab.shared_models import TRAIN_JOB
        from roadqa.jobs.handlers import register_chore, register_guard, register_handler
        from roadqa.training.rights import require_model_manager

        register_handler(PREPARE_JOB, "roadqa.interlab.preparing:prepare")
        register_handler(TRAIN_JOB, "roadqa.interlab.training:train")
        register_handler("round_file", "roadqa.interlab.rounds.reading.read_file")
        register_guard(TRAIN_JOB, require_model_manager)
        register_chore("roadqa.interlab.tidying.discard_old_previews")

from django.apps import AppConfig


class CoatingConfig(AppConfig):
    name = "roadqa.coating"

    def ready(self) -> None:
        from roadqa.coating.examples import TRAINABLE
        from roadqa.coating.method import COATING
        from roadqa.coating.reviewing import PREVIEW_JOB
        from roadqa.coating.trees import FIT_JOB
        from roadqa.jobs.handlers import register_guard, register_handler, register_warm_up
        from roadqa.results.registry import register
        from roadqa.training.registry import register_trainable
        from roadqa.training.rights import require_model_manager

        register(COATING)
        register_warm_up(COATING.spec.entry)
        register_handler(PREVIEW_JOB, "roadqa.coating.previewing:retrain")
        register_handler(FIT_JOB, "roadqa.coating.trees:fit")
        register_guard(FIT_JOB, require_model_manager)
        register_trainable(TRAINABLE)

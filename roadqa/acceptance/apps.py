from django.apps import AppConfig


class AcceptanceConfig(AppConfig):
    name = "roadqa.acceptance"

    def ready(self) -> None:
        from roadqa.acceptance.lots.overlay import VERDICT, VERDICTS, verdict_classes
        from roadqa.acceptance.lots.standing import follow_tests, follow_works
        from roadqa.acceptance.nonconformances.registration import register_nonconformances
        from roadqa.acceptance.reports.registration import register_reports
        from roadqa.jobs.handlers import register_chore
        from roadqa.results.classes import register_classes
        from roadqa.results.measurements import register_follower
        from roadqa.results.stretches import register_stretches
        from roadqa.surveys.changes import register_on_works

        register_follower(follow_tests)
        register_on_works(follow_works)
        register_chore("roadqa.acceptance.lots.standing:flag_the_rest")
        register_reports()
        register_classes(VERDICT.key, verdict_classes)
        register_stretches(VERDICTS)
        register_nonconformances()

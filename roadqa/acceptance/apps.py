from django.apps import AppConfig


class AcceptanceConfig(AppConfig):
    name = "roadqa.acceptance"

    def ready(self) -> None:
        from roadqa.acceptance.lots.standing import follow_tests
        from roadqa.acceptance.reports.registration import register_reports
        from roadqa.results.measurements import register_follower

        register_follower(follow_tests)
        register_reports()

from django.apps import AppConfig

from roadqa.jobs.handlers import register_chore, register_handler


class NoticesConfig(AppConfig):
    name = "roadqa.notices"

    def ready(self) -> None:
        register_handler("mail_notices", "roadqa.notices.mailing.mail_notices")
        register_chore("roadqa.notices.mailing.mail_again")
        register_chore("roadqa.notices.sending.tell_of_failed_jobs")

from typing import Self

from django.db import models

from roadqa.accounts.models import User
from roadqa.projects.models import Project, ProjectScoped


class NoticeQuerySet(ProjectScoped["Notice"]):
    def of(self, user: User) -> Self:
        """Nothing of a project that the person can no longer see."""
        return self.filter(user=user).visible(user)

    def unread(self) -> Self:
        return self.filter(read_at=None)


class Notice(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    text = models.TextField()
    path = models.CharField(max_length=300)
    # Notices with the same key say the same thing, and do not pile up.
    key = models.CharField(max_length=100, blank=True)
    awaits_mail = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    read_at = models.DateTimeField(null=True)

    objects = NoticeQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["user", "read_at"], name="unread_notices")]

    def __str__(self) -> str:
        return self.text


class MailOptOut(models.Model):
    user = models.OneToOneField(User, models.CASCADE, related_name="mail_opt_out")

    def __str__(self) -> str:
        return f"No notices by email for {self.user}"

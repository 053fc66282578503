"""A role offered to an address that has no account yet."""

from django.db import models
from django.db.models import Exists, OuterRef, Q

from roadqa.accounts.models import Invitation, Organisation, User, inviter_owns
from roadqa.projects.models.project import Project, ProjectRole, Role


class ProjectInvitation(Invitation):
    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role)
    # One that the inviter owns. Without it, the newcomer names their own.
    organisation = models.ForeignKey(
        Organisation, models.CASCADE, null=True, blank=True, related_name="+"
    )

    URL_NAME = "project-join"

    @staticmethod
    def inviter_has_the_right() -> Q:
        managing = ProjectRole.objects.filter(
            project=OuterRef("project"), user=OuterRef("invited_by"), role=Role.MANAGER
        )
        manages = Q(Exists(managing)) | inviter_owns("project__organisation")
        return manages & (Q(organisation=None) | inviter_owns("organisation"))

    @property
    def offer(self) -> str:
        joining = f", and a member of {self.organisation}" if self.organisation else ""
        return f"be a {self.role} in {self.project}{joining}"

    @property
    def destination(self) -> str:
        return f"/projects/{self.project_id}/"

    @property
    def gives_an_organisation(self) -> bool:
        return self.organisation is not None

    def grant(self, user: User) -> None:
        if self.organisation:
            self.organisation.memberships.get_or_create(user=user)
        self.project.roles.get_or_create(user=user, defaults={"role": self.role})

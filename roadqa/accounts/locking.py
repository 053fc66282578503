from roadqa.accounts.models import Organisation


def lock_organisation(organisation_id: int) -> Organisation:
    """Writers of what its projects share take turns. Take it after any project's lock."""
    return Organisation.objects.select_for_update(no_key=True).get(pk=organisation_id)

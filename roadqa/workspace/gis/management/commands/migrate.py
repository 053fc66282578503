"""PostgreSQL will not alter a column that a view uses, so the views stand aside for `migrate`."""

from typing import Any

from django.core.management.commands import migrate
from django.db import connection
from django.db.migrations.executor import MigrationExecutor


class Command(migrate.Command):
    def handle(self, *args: Any, **options: Any) -> None:
        if connection.vendor != "postgresql" or options["plan"] or options["check_unapplied"]:
            super().handle(*args, **options)
            return
        from roadqa.workspace.gis.postgis.views import create_views, drop_views

        drop_views()
        try:
            super().handle(*args, **options)
        finally:
            # The views are written for the newest tables only.
            executor = MigrationExecutor(connection)
            if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
                create_views()

"""What PostgreSQL needs beyond the tables: PostGIS, and event ids in the order of commits."""

from collections.abc import Callable
from typing import Any

from django.db import migrations

# Ids are drawn at insert but become visible at commit, so a reader could pass over a slow
# transaction's event. Each event is therefore numbered anew at commit, under a lock. Taking the
# lock last, rather than at insert, keeps a long transaction from holding up all the others.
FORWARD = """
CREATE EXTENSION IF NOT EXISTS postgis;

CREATE FUNCTION jobs_number_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('roadqa events'));
    UPDATE jobs_event SET id = DEFAULT WHERE id = NEW.id;
    RETURN NULL;
END $$;

CREATE CONSTRAINT TRIGGER numbered_at_commit AFTER INSERT ON jobs_event
DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION jobs_number_event();
"""
BACKWARD = "DROP FUNCTION jobs_number_event() CASCADE"


def on_postgresql(sql: str) -> Callable[[Any, Any], None]:
    def run(apps: Any, editor: Any) -> None:
        if editor.connection.vendor == "postgresql":
            editor.execute(sql, params=None)

    return run


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]
    operations = [migrations.RunPython(on_postgresql(FORWARD), on_postgresql(BACKWARD))]

from roadqa.backup.verifying import verify_installation
from roadqa.projects.access import Access
from roadqa.storage.stores import the_store
from roadqa.training.models import organisation_folder
from roadqa.workspace.handover.jobs import archive_file, start_export
from workers.learning.sealed import write_sealed


def test_checkpoints_and_the_latest_archive_are_held_to_their_hashes(
    project, manager, run_jobs, tmp_path
):
    for _ in range(2):
        start_export(Access(manager, project))
        assert [job.problem for job in run_jobs()] == [None]
    write_sealed(tmp_path / "checkpoint.sealed", b"weights")
    checkpoint = organisation_folder(project.organisation_id) / "runs/1/checkpoint.sealed"
    checkpoint.write_bytes((tmp_path / "checkpoint.sealed").read_bytes())
    sound = verify_installation(the_store())
    assert (sound.faults, sound.hashed_count, sound.unhashed_count) == ([], 2, 0)

    files = (checkpoint, archive_file(project))
    for file in files:
        file.write_bytes(file.read_bytes()[:-1] + b"!")
    assert verify_installation(the_store()).bad_files == {file.name for file in files}

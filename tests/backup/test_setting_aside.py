from roadqa.backup.replacing import _move_contents


def test_a_disk_of_its_own_keeps_its_lost_and_found(tmp_path):
    """Only root may read or move that folder."""
    disk, kept = tmp_path / "disk", tmp_path / "kept"
    for name in ("lost+found", "projects"):
        (disk / name).mkdir(parents=True)
    (disk / "lost+found").chmod(0)
    _move_contents(disk, kept)
    assert [it.name for it in (*disk.iterdir(), *kept.iterdir())] == ["lost+found", "projects"]

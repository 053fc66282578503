import pytest

from roadqa.backup.left_behind import note_any_return, note_move, require_current
from workers.refusals import Refusal


@pytest.fixture
def moved(tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgresql://roadqa:secret@db.invalid/roadqa")
    monkeypatch.delenv("STORAGE_URL", raising=False)
    note_move(tmp_path)
    return tmp_path


def test_a_moved_folder_is_backed_up_only_with_the_servers_it_went_to(moved, monkeypatch):
    note_any_return(moved)
    require_current(moved)
    monkeypatch.delenv("DATABASE_URL")
    with pytest.raises(Refusal, match="Set DATABASE_URL as for the site"):
        require_current(moved)


def test_starting_without_the_servers_makes_the_folder_current_again(moved, monkeypatch):
    monkeypatch.delenv("DATABASE_URL")
    note_any_return(moved)
    require_current(moved)
    assert list(moved.iterdir()) == []

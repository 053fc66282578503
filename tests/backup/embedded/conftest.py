"""Two installations for all of these tests, each put back as it was before every test."""

import shutil

import pytest

from tests.backup.installations import Installation


def _copy_aside(installation):
    shutil.copytree(installation.data_dir, installation.data_dir.with_name("as it was"))
    return installation


def _as_it_was(installation):
    shutil.rmtree(installation.data_dir)
    shutil.copytree(installation.data_dir.with_name("as it was"), installation.data_dir)
    return installation


@pytest.fixture(scope="package")
def _filled(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("road data"))
    installation.token = installation.inside("fill()")
    installation.backup = installation.data_dir.with_name("backup.zip")
    installation.succeed("backup", "--out", installation.backup)
    installation.first_contents = installation.contents()
    return _copy_aside(installation)


@pytest.fixture(scope="package")
def _empty(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("restored"))
    installation.inside("None")
    return _copy_aside(installation)


@pytest.fixture
def source(_filled):
    return _as_it_was(_filled)


@pytest.fixture
def target(_empty):
    return _as_it_was(_empty)

import pytest


@pytest.fixture
def host(lab):
    """A program that loads libraries, two of them, and a folder to change to."""
    lab.build("full_profile/libraries.c")
    lab.build_plugin("first.so", "first_leaf")
    lab.build_plugin("second.so", "other_leaf")
    (lab.dir / "elsewhere").mkdir()
    return lab

import platform

import pytest


@pytest.fixture(autouse=True)
def only_on_x86_64():
    if platform.machine() != "x86_64":
        pytest.skip("--calls is for x86-64")

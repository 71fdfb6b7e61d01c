import tempfile
from pathlib import Path

import pytest
from support.workspace import Workspace


@pytest.fixture
def public_ws():
    """A workspace that another user can enter, as pytest's own folders are not."""
    with tempfile.TemporaryDirectory(prefix="gmon2-test-") as name:
        Path(name).chmod(0o755)
        yield Workspace(Path(name))

import pytest
from support.paths import LIBDIR


@pytest.fixture
def coverage_flags(ws):
    def flags(cc="gcc"):
        query = ["pkg-config", "--cflags", f"gmon2-coverage-{cc}"]
        return ws.run(*query, env={"PKG_CONFIG_PATH": str(LIBDIR / "pkgconfig")}).stdout.split()

    return flags

import platform

import pytest

both_links = pytest.mark.parametrize("link", [(), ("-static",)], ids=["dynamic", "static"])
x86_64_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="written for x86-64")

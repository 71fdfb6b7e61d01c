"""Fixtures that give a Lab. A folder's conftest.py imports them all."""

import os
import platform
import tempfile
from pathlib import Path

import pytest

from .lab import Lab

SAMPLERS = ["perf", "timer"]
x86_64_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="written for x86-64")


def require_perf(lab):
    lab.build("time/perf_probe.c", out="perf_probe", pg=False, libs=[])
    if lab.start(exe="./perf_probe", status=None).returncode != 0:
        pytest.skip("the kernel refuses perf events to this user")


def with_sampler(lab, sampler):
    if sampler == "perf":
        require_perf(lab)
    lab.use_sampler(sampler)
    return lab


@pytest.fixture(scope="session")
def build_cache(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    cache = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "build-cache"
    cache.mkdir(exist_ok=True)
    return cache


@pytest.fixture
def lab(tmp_path, build_cache):
    return Lab(tmp_path, build_cache)


@pytest.fixture
def user_lab(build_cache):
    """Without privileges, and so outside pytest's directories, which only their owner can enter."""
    with tempfile.TemporaryDirectory(prefix="gmon2-test-") as directory:
        lab = Lab(Path(directory), build_cache)
        lab.become_ordinary_user()
        yield lab


@pytest.fixture
def perf_lab(lab):
    return with_sampler(lab, "perf")


@pytest.fixture(params=SAMPLERS)
def sampled(request, lab):
    """Once for each source."""
    return with_sampler(lab, request.param)


@pytest.fixture(params=[f"{sampler}-{user}" for sampler in SAMPLERS for user in ("root", "user")])
def sampled_as_anyone(request):
    """Once for each source, as root and as an ordinary user."""
    sampler, user = request.param.split("-")
    if user == "root" and os.geteuid() != 0:
        pytest.skip("the tests do not run as root")
    return with_sampler(request.getfixturevalue("lab" if user == "root" else "user_lab"), sampler)

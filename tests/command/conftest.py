import shutil

import pytest
from support.command import gmon2
from support.lab import Lab
from support.pprof_writer import SyntheticProfile


@pytest.fixture(scope="session")
def callers_run(tmp_path_factory, build_cache):
    lab = Lab(tmp_path_factory.mktemp("callers"), build_cache)
    # Tests take gprof as the truth here, but it would show a sample in the PLT as _init.
    lab.build("command/callers.c", "-fno-plt", libs=[])
    lab.run("./prog")
    return lab


@pytest.fixture
def glibc_run(lab, callers_run):
    """callers.c as prog, and the gmon.out that glibc wrote for it."""
    shutil.copytree(callers_run.dir, lab.dir, dirs_exist_ok=True)
    return lab


@pytest.fixture
def recorded(glibc_run):
    """callers.c as prog, and its gmon2.pb."""
    (glibc_run.dir / "gmon.out").unlink()
    gmon2(glibc_run, "record", "-q", "./prog")
    return glibc_run


@pytest.fixture
def known(lab):
    """A gmon2.pb with recursion, threads and regions, and exact times."""
    main = {"pid": 7, "thread_id": 7, "thread_name": "main"}
    worker = {"pid": 7, "thread_id": 8, "thread_name": "worker"}
    profile = SyntheticProfile(comments=["cpu total: 1.100 s", "cpu profiler: 0.100 s", "threads: 2"])
    profile.time(["walk", "walk", "main"], 100, **main)
    profile.time(["read", "walk", "main"], 200, **main, region="load", region_path="load")
    profile.time(["read", "serve"], 300, **worker, region="a/b", region_path="load/a\\/b")
    profile.time(["serve"], 400, **worker)
    profile.calls("main", "walk", 1, **main).calls("walk", "walk", 10, **main)
    profile.calls("walk", "read", 5, **main, region="load", region_path="load")
    profile.calls("serve", "read", 2**33, **worker, region="a/b", region_path="load/a\\/b")
    profile.write(lab.dir / "gmon2.pb")
    return lab

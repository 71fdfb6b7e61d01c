import shutil

import pytest
from support.command import gmon2
from support.pprof_file import SyntheticProfile
from support.workspace import Workspace


@pytest.fixture(scope="session")
def callers_run(tmp_path_factory):
    ws = Workspace(tmp_path_factory.mktemp("callers"))
    ws.build("command/callers.c", libs=[])
    ws.run("./prog")
    return ws


@pytest.fixture
def glibc_run(ws, callers_run):
    """callers.c as prog, and the gmon.out that glibc wrote for it."""
    shutil.copytree(callers_run.dir, ws.dir, dirs_exist_ok=True)
    return ws


@pytest.fixture
def recorded(glibc_run):
    """callers.c as prog, and its gmon2.pb."""
    (glibc_run.dir / "gmon.out").unlink()
    gmon2(glibc_run, "record", "-q", "./prog")
    return glibc_run


@pytest.fixture
def known(ws):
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
    profile.write(ws.dir / "gmon2.pb")
    return ws

"""Copies of the project outside the checkout. Each is made once, for all workers."""

import fcntl
import os
import shutil

import pytest
from support.fixtures import build_cache  # noqa: F401
from support.paths import ROOT
from support.workspace import Workspace


@pytest.fixture(scope="session")
def once(build_cache):
    def made_by(make):
        directory = build_cache / make.__name__
        done = directory.with_suffix(".done")
        with open(directory.with_suffix(".lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not done.exists():
                shutil.rmtree(directory, ignore_errors=True)
                directory.mkdir()
                make(Workspace(directory))
                done.touch()
        return directory

    return made_by


@pytest.fixture(scope="session")
def repository(once):
    """The working tree as one commit, because meson dist and wraps see only what is committed."""

    def commit(ws):
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in ws.run(*listing, cwd=ROOT).stdout.split("\0"):
            if (ROOT / name).is_file():
                (ws.dir / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, ws.dir / name)
        no_settings = {"GIT_CONFIG_GLOBAL": os.devnull}
        identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
        for step in ["init", "-b", "main"], ["add", "."], [*identity, "commit", "-m", "Snapshot"]:
            ws.run("git", *step, env=no_settings)

    return once(commit)


@pytest.fixture(scope="session")
def source(once, repository):
    """The unpacked tarball of meson dist."""

    def dist(ws):
        ws.run("meson", "setup", "build", repository, "-Dcommand=disabled", "-Dtests=disabled")
        ws.run("meson", "dist", "-C", "build", "--no-tests")
        (tarball,) = ws.dir.glob("build/meson-dist/libgmon2-*.tar.xz")
        ws.run("tar", "-xf", tarball)

    (unpacked,) = once(dist).glob("libgmon2-*")
    return unpacked

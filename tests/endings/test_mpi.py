"""examples/mpi: a real job of four ranks on this machine."""

import os
import shutil

import pytest
from support.gprof import Report
from support.lab import NOBODY
from support.paths import LIBDIR, ROOT


def on_loopback_as_ordinary_user():
    """mpirun listens on every interface, so it gets a network of its own. It is not for root."""
    bring_up = ["sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', "sh"]
    if os.getuid() != 0:
        return ["unshare", "--map-current-user", "--keep-caps", "--net", *bring_up]
    become_nobody = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    return ["unshare", "--net", *bring_up, *become_nobody]


def test_four_ranks_give_four_files_that_add_up(public_lab):
    lab, confined = public_lab, on_loopback_as_ordinary_user()
    if lab.run(*confined, "true", status=None).returncode != 0:
        pytest.skip("there are no network namespaces to keep the job on loopback")
    shutil.copytree(ROOT / "examples/mpi", lab.dir / "example")
    for name in "libgmon2.so", "libgmon2.so.0":
        shutil.copy(LIBDIR / name, lab.dir)
    if os.getuid() == 0:
        os.chown(lab.dir, NOBODY, NOBODY)
    env = dict.fromkeys(["HOME", "TMPDIR", "LIBRARY_PATH", "LD_LIBRARY_PATH"], str(lab.dir))
    output = lab.run(*confined, "example/run", env=env).stdout

    assert "78498 primes below 1000000" in output
    assert Report(output).calls["is_prime"] == 1000000
    names = sorted(path.name for path in lab.dir.glob("gmon.out*"))
    assert names == ["gmon.out", "gmon.out.1", "gmon.out.2", "gmon.out.3"]
    for name in names:
        assert lab.calls("is_prime", exe="primes", files=[name]) == [250000]

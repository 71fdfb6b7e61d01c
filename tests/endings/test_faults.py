"""Under any fault the program is unharmed, and the file is the old one or the new one, whole."""

import os
import re
import signal
from collections import Counter
from itertools import groupby

import pytest
from support.lab import UNPROFILED
from support.marks import both_links
from support.pprof_reader import PprofFile

PROGRAM = "endings/faults.c"
OLD = b"the profile of an earlier run"
STATUS = {"plain_run": 3, "thread_and_dump": 3, "fork_and_failed_exec": 3, "crash": -signal.SIGSEGV}

# These cannot fail, or are made only on the program's behalf.
NEVER_FAILED = {
    *"exit exit_group rt_sigreturn getpid gettid getppid getuid geteuid getgid getegid".split(),
    *"execve clone clone3 wait4 futex rseq set_robust_list".split(),
}
ERRORS = {"mmap": "ENOMEM", "mprotect": "ENOMEM", "timer_create": "EAGAIN", "openat": "EMFILE"}


class Trial:
    """Runs a scenario over an old profile, under strace. The link is static to leave out ld.so."""

    def __init__(self, lab, scenario, **env):
        self.lab, self.scenario = lab, scenario
        self.env = {"TMPDIR": str(lab.dir / "spare"), **env}
        self._calls_by_arcs = {}
        (lab.dir / "spare").mkdir()
        lab.build(PROGRAM, "-static")
        lab.build(PROGRAM, "-static", out="plain", **UNPROFILED)

    def run(self, *strace_options, exe="./prog"):
        for name in self.lab.written():
            (self.lab.dir / name).unlink()
        for name in "gmon.out", "full.pb":
            (self.lab.dir / name).write_bytes(OLD)
        strace = ["strace", "-f", "-qq", "-e", "signal=none", "-o", "spare/trace", *strace_options]
        return self.lab.play(self.scenario, exe=exe, wrapper=strace, env=self.env, status=None)

    def trace(self, exe="./prog"):
        """(thread, system call) pairs."""
        result = self.run(exe=exe)
        if "ptrace" in result.stderr.lower():
            pytest.skip(f"strace cannot run here: {result.stderr}")
        assert result.returncode == STATUS[self.scenario], result.stderr
        return re.findall(r"^(\d+) +(\w+)\(", (self.lab.dir / "spare/trace").read_text(), re.M)

    def system_calls(self):
        """(name, n) for the nth such call of a thread, from the moment that libc has started up.
        Of a long run of one call, as over all signals, only both ends are kept."""
        trace = self.trace()
        both = [[name for _, name in each] for each in (trace, self.trace("./plain"))]
        start_up = os.path.commonprefix(both)
        seen, numbered = Counter(), []
        for thread, name in trace:
            seen[thread, name] += 1
            numbered.append((name, seen[thread, name]))
        chosen = set()
        for _, run in groupby(numbered[len(start_up) :], key=lambda call: call[0]):
            run = list(run)
            chosen.update(run[:2] + run[-2:])
        return sorted(chosen - set(numbered[: len(start_up)]))

    def calls(self):
        """Of leaf and in_child. Each file is checked to be whole, but gprof sees equal arcs once."""
        file = self.lab.gmon()
        assert file.written_by_libgmon2 and file.histograms
        arcs = tuple(sorted(file.arcs))
        if arcs not in self._calls_by_arcs:
            self._calls_by_arcs[arcs] = self.lab.calls("leaf", "in_child")
        return self._calls_by_arcs[arcs]

    def is_old(self, name="gmon.out"):
        return (self.lab.dir / name).read_bytes() == OLD

    def assert_nothing_else_matches_the_users_glob(self):
        assert [path.name for path in self.lab.dir.glob("gmon.out*")] == ["gmon.out"]

    def assert_unharmed(self, result):
        """Whatever is lost must be said."""
        assert result.returncode == STATUS[self.scenario], result.stderr
        assert all(line.startswith("libgmon2: ") for line in result.stderr.splitlines())
        self.assert_nothing_else_matches_the_users_glob()
        if self.is_old():
            assert "cannot write" in result.stderr
        else:
            forks = self.scenario == "fork_and_failed_exec"
            leaf, in_child = self.calls()
            assert leaf <= 1000 and in_child <= 10
            assert (leaf, in_child) == (1000, 10 * forks) or result.stderr
        if not self.is_old("full.pb"):
            assert PprofFile(self.lab.dir / "full.pb").sample_types
        elif "GMON2_PROFILE" in self.env:
            assert result.stderr

    def assert_survives_each(self, faults):
        failures = []
        for name, action in faults:
            try:
                self.assert_unharmed(self.run("-e", f"inject={name}:{action}"))
            except AssertionError as failure:
                failures.append(f"{name}:{action}: {str(failure)[:300]}")
        assert not failures, "\n".join(failures)


@pytest.mark.parametrize(
    "scenario, env",
    [
        ("plain_run", {"GMON2_PROFILE": "full.pb"}),
        ("thread_and_dump", {"GMON2_SAMPLER": "timer"}),
        ("fork_and_failed_exec", {"GMON2_SAMPLER": "timer"}),
    ],
    ids=["full profile", "thread and dump", "fork and exec"],
)
def test_each_system_call_fails_in_turn(lab, scenario, env):
    trial = Trial(lab, scenario, **env)
    chosen = [(name, n) for name, n in trial.system_calls() if name not in NEVER_FAILED]
    assert {"mmap", "write", "timer_create"} <= {name for name, _ in chosen}
    faults = [(name, f"error={ERRORS.get(name, 'EIO')}:when={n}") for name, n in chosen]
    trial.assert_survives_each(faults)


@pytest.mark.parametrize("scenario", ["plain_run", "crash"])
def test_each_system_call_fails_for_good(lab, scenario):
    """As under a sandbox that refuses it. Without signal actions a crash cannot be seen at all."""
    trial = Trial(lab, scenario)
    spared = NEVER_FAILED | {"write"} | ({"rt_sigaction"} if scenario == "crash" else set())
    first = {name: n for name, n in reversed(trial.system_calls()) if name not in spared}
    assert len(first) > 5
    trial.assert_survives_each((name, f"error=EPERM:when={n}+") for name, n in first.items())


def test_sigkill_at_each_system_call_of_the_write(lab):
    trial = Trial(lab, "plain_run", GMON2_PROFILE="full.pb", GMON2_SAMPLER="off")
    outcomes = set()
    for name, n in trial.system_calls():
        if name.startswith(("open", "write", "close", "rename", "link", "unlink", "exit")):
            result = trial.run("-e", f"inject={name}:signal=KILL:when={n}")
            assert result.returncode == -signal.SIGKILL
            assert trial.is_old() or lab.calls("leaf") == [1000]
            assert trial.is_old("full.pb") or PprofFile(lab.dir / "full.pb").calls("leaf") == 1000
            trial.assert_nothing_else_matches_the_users_glob()
            outcomes.add(trial.is_old())
    assert outcomes == {True, False}


def test_worker_killed_in_the_middle_of_its_write_does_not_block_the_others(lab):
    """strace counts for each process, and only this worker comes to a second rename."""
    result = Trial(lab, "worker_dumps_twice").run("-e", "inject=/^rename:signal=KILL:when=2")
    assert (result.returncode, result.stderr) == (signal.SIGKILL, "")
    leaf, in_child = lab.calls("leaf", "in_child")
    assert leaf == 1000 and in_child in (10, 20)


@both_links
@pytest.mark.parametrize("scenario", ["plain_run", "crash"])
def test_file_size_limit(lab, scenario, link):
    lab.build(PROGRAM, *link)
    (lab.dir / "gmon.out").write_bytes(OLD)
    limit = ["prlimit", "--fsize=50"]
    result = lab.play(
        scenario, wrapper=limit, env={"TMPDIR": str(lab.dir)}, status=STATUS[scenario]
    )
    assert re.match("libgmon2: cannot write .*gmon.out: File too large\n", result.stderr)
    assert (lab.dir / "gmon.out").read_bytes() == OLD
    assert lab.written() == {"gmon.out"}


def test_message_to_a_closed_pipe_does_not_kill(lab):
    lab.build(PROGRAM)
    reader, writer = os.pipe()
    os.close(reader)
    env = {"GMON2_OUT": "missing/gmon.out"}
    lab.play("plain_run", env=env, status=3, capture_output=False, stderr=writer)
    os.close(writer)
    assert lab.calls("leaf") == [1000]


FILL_DISK_AND_RUN = """
    mount -t tmpfs -o size=64k none disk || exit 77
    cd disk
    printf %s "$1" >gmon.out
    cat /dev/zero >filler 2>/dev/null
    ../prog plain_run
    status=$?
    rm filler
    cp -r . ../left
    exit $status
"""


def test_full_disk(lab):
    own_mounts = ["unshare", "--map-root-user", "--mount"]
    if lab.run(*own_mounts, "true", status=None).returncode != 0:
        pytest.skip("there are no mount namespaces for a small disk of our own")
    lab.build(PROGRAM)
    for folder in "disk", "spare":
        (lab.dir / folder).mkdir()
    script = ["sh", "-c", FILL_DISK_AND_RUN, "sh", OLD.decode()]
    result = lab.run(*own_mounts, *script, env={"TMPDIR": str(lab.dir / "spare")}, status=None)
    if result.returncode == 77:
        pytest.skip("tmpfs cannot be mounted here")
    assert result.returncode == 3
    assert re.match("libgmon2: cannot write .*gmon.out: No space left on device\n", result.stderr)
    assert lab.written("left") == {"gmon.out"}
    assert (lab.dir / "left/gmon.out").read_bytes() == OLD
    assert lab.calls("leaf", files=re.findall("wrote (.+) instead", result.stderr)) == [1000]

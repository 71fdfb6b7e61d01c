"""Builds and drives the programs that are made of scenarios (programs/load.h)."""

import contextlib
import subprocess

import pytest
from support.workspace import clean_environment

NOBODY = 65534
LINKS = {"dynamic": (), "static": ("-static",)}
UNPROFILED = {"pg": False, "libs": ()}

both_links = pytest.mark.parametrize("link", LINKS.values(), ids=LINKS)
both_samplers = pytest.mark.parametrize("sampler", ["auto", "timer"])

# Whatever started the tests may have ignored signals or allowed core files.
CLEAN_START = ["prlimit", "--core=0:", "--stack=1048576:", "env", "--default-signal"]

_built = {}


def build(ws, source, *flags, out="prog", **options):
    """ws.build, but each variant is compiled once for all tests."""
    key, target = repr((source, flags, options)), ws.dir / out
    if key not in _built:
        _built[key] = ws.build(source, *flags, out=out, **options).read_bytes()
    target.write_bytes(_built[key])
    target.chmod(0o755)
    return target


def build_plugin(ws, out, leaf="plugin_leaf", libs=(), **options):
    flags = ["-shared", "-fPIC", f"-DLEAF={leaf}"]
    return build(ws, "endings/plugin.c", *flags, out=out, libs=libs, **options)


def play(ws, *scenario, exe="prog", under=(), **options):
    """Runs a scenario until the last process that holds its output has ended."""
    options = {"stdin": subprocess.DEVNULL, "timeout": 60, **options}
    return ws.run(*CLEAN_START, *under, f"./{exe}", *scenario, **options)


class Running:
    """A scenario that stops at each meet_test()."""

    def __init__(self, process):
        self.process = process

    def read_line(self):
        return self.process.stdout.readline().rstrip("\n")

    def await_meeting(self):
        assert self.read_line() == "ready"

    def resume(self):
        self.process.stdin.write("\n")
        self.process.stdin.flush()

    def finish(self, status=0):
        _, errors = self.process.communicate(timeout=60)
        assert (self.process.returncode, errors) == (status, "")

    def end_by(self, number):
        self.process.send_signal(number)
        self.process.wait(timeout=60)
        self.finish(-number)


@contextlib.contextmanager
def start(ws, *scenario, env=None):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    environment = {**clean_environment(), **(env or {})}
    command = [*CLEAN_START, "./prog", *scenario]
    with subprocess.Popen(command, cwd=ws.dir, env=environment, text=True, **pipes) as process:
        try:
            yield Running(process)
        finally:
            process.kill()


def written(ws, folder="."):
    """The files in a folder, hidden ones included, apart from programs and libraries."""
    files = [path for path in (ws.dir / folder).iterdir() if path.is_file()]
    return {path.name for path in files if not path.stat().st_mode & 0o100}


def calls(ws, *functions, exe="prog", files=()):
    report = ws.gprof(exe, *files)
    return [report.calls[function] for function in functions]


def about(seconds):
    """A few ticks of the slowest kernel clock either way."""
    return pytest.approx(seconds, rel=0.15, abs=0.03)

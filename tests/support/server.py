"""Drives programs/command/server.c, and windows of it."""

import contextlib
import signal
import subprocess

from .paths import COMMAND
from .pprof_reader import PprofFile
from .running import PATIENCE
from .workspace import clean_environment


class Server:
    def __init__(self, lab, running):
        self.lab, self.running = lab, running
        first = running.read_line()
        assert first, running.process.communicate()
        self.pids = [int(first)]

    def tell(self, who, what, number=0):
        """Has the master (0) or a worker act, and gives its answer."""
        self.running.process.stdin.write(f"{who} {what} {number}\n")
        self.running.process.stdin.flush()
        return int(self.running.read_line())

    def fork(self, count=1):
        self.pids += [self.tell(0, "fork") for _ in range(count)]

    def finish(self):
        self.running.finish()

    @contextlib.contextmanager
    def window(self, *options, output="window.pb", command=COMMAND, **identity):
        """Gives a window that is open. At the end of the block, Ctrl-C closes it."""
        words = [command, "record", "--pid", str(self.pids[0]), "-o", output, *options]
        setting = {"cwd": self.lab.dir, "env": clean_environment(), "text": True, **identity}
        with subprocess.Popen(words, stderr=subprocess.PIPE, **setting) as process:
            try:
                window = Window(process, self.lab.dir / output)
                yield window
                if process.returncode is None:
                    window.close()
            finally:
                process.kill()


class Window:
    def __init__(self, process, path):
        self.process, self.path = process, path
        self.greeting = process.stderr.readline()
        assert self.greeting.startswith("gmon2: recording"), self.greeting

    def close(self):
        self.process.send_signal(signal.SIGINT)
        self.wait()

    def wait(self):
        lines = self.process.stderr.read().splitlines()
        assert self.process.wait(timeout=PATIENCE) == 0, lines
        self.warnings = [line for line in lines if "warning" in line]
        self.profile = PprofFile(self.path)

    def requests(self, by=None):
        """Asserts that nothing is said to be missing."""
        assert self.warnings == []
        return self.profile.calls("handle_request", by=by)


@contextlib.contextmanager
def serving(lab, workers=0, wrapper=(), **settings):
    """`start="off"` stands for GMON2_START=off."""
    variables = {name if name.isupper() else f"GMON2_{name.upper()}": settings[name] for name in settings}
    with lab.in_background(env=variables, wrapper=wrapper) as running:
        server = Server(lab, running)
        server.fork(workers)
        yield server
        if running.process.returncode is None:
            server.finish()

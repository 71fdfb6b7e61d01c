"""Builds and runs programs in a scratch directory, as a user would."""

import os
import subprocess

from .gmon_file import GmonFile
from .gprof import Report
from .paths import LIBDIR, PREFIX, PROGRAMS

LINK_GMON2 = [f"-L{LIBDIR}", f"-Wl,-rpath,{LIBDIR}", "-lgmon2"]


def clean_environment():
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GMON", "DEBUGINFOD_", "SLURM_", "PMI", "OMPI_", "MV2_", "FLUX_", "PALS_", "ALPS_"))
    }
    return {**inherited, "LC_ALL": "C"}


class Workspace:
    def __init__(self, directory, patched_runs=None):
        self.dir, self.patched_runs = directory, patched_runs

    def run(self, *command, env=None, status=0, timeout=120, **options):
        """Runs a command and asserts its exit status, unless that is None."""
        options = {"cwd": self.dir, "text": True, "capture_output": True, **options}
        run = self.patched_runs.run if self.patched_runs else subprocess.run
        result = run(
            [str(word) for word in command],
            env={**clean_environment(), **(env or {})},
            timeout=timeout,
            **options,
        )
        assert status is None or result.returncode == status, f"{result.stderr}from {command}"
        return result

    def build(self, source, *flags, cc=None, out="prog", pg=True, libs=LINK_GMON2):
        """Compiles a file of tests/programs, or an absolute path."""
        compiler = cc or ("g++" if str(source).endswith(".cpp") else "gcc")
        common = ["-O1", "-g", "-pthread", "-D_GNU_SOURCE", f"-I{PROGRAMS}", f"-I{PREFIX}/include"]
        profiling = ["-pg"] if pg else []
        self.run(*compiler.split(), *common, *profiling, PROGRAMS / source, "-o", out, *flags, *libs)
        return self.dir / out

    def gmon(self, name="gmon.out"):
        return GmonFile(self.dir / name)

    def gprof(self, exe="prog", *files, options=(), ours=True):
        """Stock gprof's report. Asserts that libgmon2, not glibc, wrote each file."""
        files = files or ["gmon.out"]
        for name in files:
            assert self.gmon(name).written_by_libgmon2 == ours, name
        gprof = os.environ.get("GPROF", "gprof")
        return Report(self.run(gprof, "-b", "--no-demangle", *options, exe, *files).stdout)

"""Runs the tests of the runtime a second time, with every site patched at its first call."""

import platform
import re
import subprocess

import pytest

from .profile import PREFIX, is_summary_name

FOLDERS = {"calls", "endings", "full_profile", "time", "tracing"}
LEFT_OUT = re.compile(
    # Builds the project, or takes long and has little to do with patching.
    "test_demo|than_32_bits|each_system_call|test_limits"
    # Other architectures.
    "|test_targets"
    # The summary would get in the way.
    "|closes_every_descriptor|any_bytes_become_utf8|test_misspelt_settings"
    # These are about the hook itself, or about valgrind, under which nothing is patched.
    "|hit_path_has_no_lock|valgrind|memcheck"
)
# Their programs count calls, but may make none that can be patched.
WITHOUT_SITES = re.compile(
    "mcmodel=large|test_functions|test_probes|example_tracer|direct_entry|instrument-functions"
)


class PatchedRuns:
    """Adds the settings to each program that a test starts, and notes what its summary says."""

    def __init__(self):
        self.sites = self.calls = 0
        self.reasons = set()

    def run(self, command, env, **options):
        """As subprocess.run. A summary that the test did not ask for is taken out of stderr."""
        env = {"GMON2_PATCH": "on", **env}
        if not (options.get("text") and options.get("capture_output")):
            return subprocess.run(command, env=env, **options)
        result = subprocess.run(command, env={"GMON2_VERBOSE": "1", **env}, **options)
        messages = self._read_summary(result.stderr)
        if not any(word.startswith("GMON2_VERBOSE") for word in [*command, *env]):
            result.stderr = messages
        return result

    def _read_summary(self, stderr):
        kept = []
        for line in stderr.splitlines(keepends=True):
            name, _, value = line.removeprefix(PREFIX).rstrip().partition(": ")
            if not (line.startswith(PREFIX) and is_summary_name(name)):
                if "so the parent process takes the counts" not in line:
                    kept.append(line)
            elif name == "sites patched":
                self.sites += int(value)
            elif name == "calls":
                self.calls += int(value)
            elif name == "not patched because":
                self.reasons.add(value)
        return "".join(kept)


def pytest_generate_tests(metafunc):
    test = metafunc.definition
    is_wanted = test.path.parent.name in FOLDERS and not LEFT_OUT.search(test.nodeid)
    if is_wanted and "patched_runs" in metafunc.fixturenames and platform.machine() == "x86_64":
        both = [pytest.param(False, id="auto"), pytest.param(True, id="patched")]
        metafunc.parametrize("patched_runs", both, indirect=True)


def pytest_addoption(parser):
    parser.addoption("--all-patched", action="store_true", help="patch in every case of each test")


def pytest_collection_modifyitems(config, items):
    """To save time, only the first case of each test is patched unless all are asked for."""
    seen = set()

    def is_kept(item):
        if not getattr(item, "callspec", None) or not item.callspec.params.get("patched_runs"):
            return True
        is_first = item.function not in seen
        seen.add(item.function)
        return is_first or config.getoption("--all-patched")

    items[:] = filter(is_kept, items)


@pytest.fixture
def patched_runs(request):
    """None, but in a test's second run."""
    runs = PatchedRuns() if getattr(request, "param", False) else None
    yield runs
    if runs and runs.calls and not WITHOUT_SITES.search(request.node.nodeid):
        assert runs.sites, runs.reasons

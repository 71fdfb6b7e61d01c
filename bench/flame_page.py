"""The page of gmon2 flame, with 100,000 functions.

A made-up profile: C++ functions in one random call tree, each with time and calls. A headless
browser opens the page at 1280 by 800, five seconds after it has started. Times run from the start of
loading, or from a click, to the end of the next frame. A zoom is the slowest of twelve.
"""

import json
import os
import random
import re
import runpy
import subprocess
import tempfile
import threading
import urllib.parse
from functools import partial
from pathlib import Path

from .harness.paths import BENCH, COMMAND, ROOT
from .harness.process import Failure
from .harness.report import Figure, at_most
from .harness.session import Session
from .harness.stats import Series

PACKAGES = ["bench-browsers"]
PATIENCE_SECONDS = 180

BROWSERS = {
    "Chromium": "chromium --headless --disable-gpu --no-first-run --disable-background-networking "
    "--disable-component-update --enable-logging=stderr --window-size=1280,800 --user-data-dir=."
    + " --no-sandbox" * (os.geteuid() == 0),
    "Firefox": "firefox-esr --headless --no-remote --width 1280 --height 800 --profile .",
}
FIREFOX_PREFERENCES = """
user_pref("devtools.console.stdout.content", true);
user_pref("network.dns.disabled", true);
"""
STEPS = {
    "open": ("opening", at_most(2000)),
    "zoom": ("a zoom", at_most(100)),
    "followed": ("a zoom that the table follows", at_most(100)),
    "invert": ("inverting", None),
    "search": ("the first search", None),
}


def _symbol(number: int) -> str:
    unit, step = f"unit{number % 97}", f"step{number}"
    return f"_ZN3app{len(unit)}{unit}4PartISt6vectorIiSaIiEEE{len(step)}{step}EPKcm"


def _write_profile(path: Path, functions: int) -> None:
    profile = runpy.run_path(str(ROOT / "tests/support/pprof_writer.py"))["SyntheticProfile"]()
    chance = random.Random(1)
    stacks = [["main"]]
    for number in range(1, functions):
        callers = chance.choice(stacks)
        stacks.append([_symbol(number), *callers])
        labels = {"thread_id": 1 + number % 4, "thread_name": "worker"}
        profile.time(stacks[-1], chance.randint(1, 20), **labels)
        profile.calls(callers[0], _symbol(number), chance.randint(1, 10**6), **labels)
    profile.write(path)


def _browse(browser: str, page: Path, functions: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=page.parent, ignore_cleanup_errors=True) as folder:
        Path(folder, "user.js").write_text(FIREFOX_PREFERENCES)
        # The browser's own start is not the page's.
        lobby = Path(folder, "lobby.html")
        lobby.write_text(f'<meta http-equiv="refresh" content="5; url={page.as_uri()}">')
        with subprocess.Popen(
            [*BROWSERS[browser].split(), lobby.as_uri()],
            cwd=folder,
            env={**os.environ, "HOME": folder},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            deadline = threading.Timer(PATIENCE_SECONDS, process.kill)
            deadline.start()
            lines = (re.search(r"timings (\S+) end", line) for line in process.stdout or [])
            found = next(filter(None, lines), None)
            deadline.cancel()
            process.terminate()
    result = json.loads(urllib.parse.unquote(found[1])) if found else {}
    if result.get("caption") != f"{functions:,} functions" or None in result.values():
        raise Failure(f"the page did not work in {browser}: {result}")
    return {step: result[step] for step in STEPS}


def run(bench: Session) -> None:
    functions = bench.size(100_000, 5_000)
    profile, page = bench.scratch / "wide.pb", bench.scratch / "wide.html"
    _write_profile(profile, functions)
    writing = bench.run([COMMAND, "flame", "-o", page, profile])
    figures = [
        Figure("gmon2 flame, CPU seconds", Series((writing.cpu,))),
        Figure("the page, MiB", Series((page.stat().st_size / 2**20,)), digits=1),
    ]
    with page.open("a") as end:
        script = (BENCH / "drivers" / "page_timing.js").read_text()
        end.write(f'<script type="module">{script}</script>')
    visits = {browser: partial(_browse, browser, page, functions) for browser in BROWSERS}
    for browser, rounds in bench.interleave(visits, 5).items():
        for step, (name, target) in STEPS.items():
            times = Series.of(one[step] for one in rounds)
            figures.append(Figure(f"{browser}: {name}, ms", times, target, digits=0))
    bench.report.figures(figures)

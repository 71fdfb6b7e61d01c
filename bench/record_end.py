"""The end of gmon2 record.

The wall time from the compiler's last write until `gmon2 record` ends, on `g++ -O2` of a file that
uses `std::regex` and containers. In that time cc1plus writes its profile, and the command names
every address, stores its lines and prints the hottest.
"""

import time

from .harness.paths import COMMAND
from .harness.process import Command
from .harness.report import Figure, at_most
from .harness.session import Session
from .harness.stats import Series

SOURCE = """
#include <bits/stdc++.h>
template <class Char> std::size_t count(const std::basic_string<Char> &text) {
    std::basic_regex<Char> pattern(text);
    std::map<std::basic_string<Char>, std::deque<int>> seen;
    seen[std::regex_replace(text, pattern, text)].push_front(1);
    return std::async([&] { return seen.size(); }).get();
}
template std::size_t count(const std::string &);
template std::size_t count(const std::wstring &);
"""


def _seconds_after_compiler(bench: Session) -> float:
    source = bench.scratch / "regex.cpp"
    source.write_text(SOURCE)
    compiler: Command = ["g++", bench.size("-O2", "-O0"), "-S", source, "-o", "regex.s"]
    folder = bench.run([COMMAND, "record", "--", *compiler]).folder
    return time.time() - (folder / "regex.s").stat().st_mtime


def run(bench: Session) -> None:
    seconds = Series.of([_seconds_after_compiler(bench) for _ in range(bench.rounds(3))])
    bench.report.figures([Figure("after cc1plus, s", seconds, at_most(2), 2)])

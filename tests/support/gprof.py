"""Parses the text that stock gprof prints."""

import re
from collections import Counter, defaultdict

NUMBER = r"\s+([\d.]+)"
FLAT_ROW = re.compile(rf"\s*([\d.]+){NUMBER * 2}(?:\s+(\d+)\s+[\d.]+\s+[\d.]+)?\s+(\S.*)")
NAME = r"\s+(\S.*?)(?: <cycle \d+>)? [\[(]\d+[\])]"
PRIMARY_ROW = re.compile(rf"\[\d+\]{NUMBER * 3}(?:\s+[\d+]+)?{NAME}")
CALLER_ROW = re.compile(rf"(?:\s+[\d.]+\s+[\d.]+)?\s+(\d+)(?:/\d+)?{NAME}")


class Report:
    """Each table is keyed by function name and gives 0 for a function that is not listed."""

    def __init__(self, text):
        self.text = text
        self.calls, self.seconds, self.percent = Counter(), Counter(), Counter()
        self.seconds_with_children = Counter()
        self.callers = defaultdict(Counter)
        flat, _, graph = text.partition("Call graph")
        self._read_flat_profile(flat)
        for entry in graph.partition("Index by function name")[0].split("-" * 47):
            self._read_graph_entry(entry)

    @property
    def total_seconds(self):
        return sum(self.seconds.values())

    def _read_flat_profile(self, text):
        for row in filter(None, map(FLAT_ROW.fullmatch, text.splitlines())):
            percent, _, seconds, calls, name = row.groups()
            self.percent[name] += float(percent)
            self.seconds[name] += float(seconds)
            self.calls[name] += int(calls or 0)

    def _read_graph_entry(self, text):
        callers = Counter()
        for line in text.splitlines():
            if row := PRIMARY_ROW.fullmatch(line):
                self.seconds_with_children[row[4]] += float(row[2]) + float(row[3])
                self.callers[row[4]].update(callers)
                return
            if row := CALLER_ROW.fullmatch(line):
                callers[row[2]] += int(row[1])

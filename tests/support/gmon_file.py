"""A strict reader of gmon.out's records, for what gprof's report does not show."""

import struct
from collections import namedtuple

Arc = namedtuple("Arc", "caller callee count")
Histogram = namedtuple("Histogram", "low high rate unit bins")


class GmonFile:
    def __init__(self, path, pointer="Q", order="<"):
        self._data, self._offset, self._order = path.read_bytes(), 0, order
        self.arcs, self.histograms, self.blocks = [], [], []
        assert self._take("4sI12x") == (b"gmon", 1)
        # glibc starts with a histogram; libgmon2 with an all-zero arc.
        empty_arc = b"\1" + bytes(struct.calcsize(f"={pointer * 2}I"))
        self.written_by_libgmon2 = self._data.startswith(empty_arc, self._offset)
        while self._offset < len(self._data):
            (tag,) = self._take("B")
            if tag == 0:
                low, high, size, rate, unit = self._take(f"{pointer * 2}II15sx")
                bins = self._take(f"{size}H")
                self.histograms.append(Histogram(low, high, rate, unit.rstrip(b"\0").decode(), bins))
            elif tag == 1:
                self.arcs.append(Arc(*self._take(f"{pointer * 2}I")))
            else:
                assert tag == 2, f"unknown tag {tag}"
                self.blocks += [self._take(pointer * 2) for _ in range(self._take("I")[0])]

    def _take(self, fields):
        values = struct.unpack_from(self._order + fields, self._data, self._offset)
        self._offset += struct.calcsize(self._order + fields)
        return values

    @property
    def calls(self):
        return sum(arc.count for arc in self.arcs)

    @property
    def seconds(self):
        return sum(sum(histogram.bins) / histogram.rate for histogram in self.histograms)

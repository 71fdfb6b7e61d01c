"""Writes full profiles with known contents."""

import gzip
from dataclasses import dataclass, field

MS = 1_000_000


def varint(value):
    value &= 2**64 - 1
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def message(*fields):
    """Of (number, value) pairs; a value is an integer or bytes."""
    return b"".join(
        varint(number << 3) + varint(value)
        if isinstance(value, int)
        else varint(number << 3 | 2) + varint(len(value)) + value
        for number, value in fields
    )


@dataclass
class SyntheticProfile:
    """Frames are function names with no code behind them, innermost first."""

    period: int = MS
    types: tuple = (("cpu", "nanoseconds"), ("calls", "count"))
    period_type: tuple = ()
    comments: list = field(default_factory=list)
    samples: list = field(default_factory=list)
    # Files that are to be summed must know the same functions, or their addresses differ.
    functions: tuple = ()

    def time(self, stack, ms, **labels):
        self.samples.append((stack, (int(ms * MS), 0), labels))
        return self

    def calls(self, caller, callee, count, **labels):
        self.samples.append(([callee, caller], (0, count), labels))
        return self

    def encode(self):
        strings, frames = {"": 0}, {name: number for number, name in enumerate(self.functions, 1)}

        def text(string):
            return strings.setdefault(string, len(strings))

        def label(key, value):
            return message((1, text(key)), (3, value) if isinstance(value, int) else (2, text(value)))

        parts = [(1, message((1, text(name)), (2, text(unit)))) for name, unit in self.types]
        if self.period_type:
            parts.append((11, message(*enumerate(map(text, self.period_type), 1))))
        parts += [(12, self.period), *((13, text(line)) for line in self.comments)]
        parts += [(3, message((1, 1), (2, 0x1000), (3, 0x100000), (5, text("synthetic"))))]
        for stack, values, labels in self.samples:
            fields = [(1, frames.setdefault(name, len(frames) + 1)) for name in stack]
            fields += [(2, value) for value in values] + [(3, label(*item)) for item in labels.items()]
            parts.append((2, message(*fields)))
        for address, name in enumerate(sorted(frames), 0x1000):
            number = frames[name]
            parts.append((4, message((1, number), (2, 1), (3, address), (4, message((1, number))))))
            parts.append((5, message((1, number), (2, text(name)))))
        parts += [(6, string.encode(errors="surrogateescape")) for string in strings]
        return message(*parts)

    def write(self, path):
        path.write_bytes(gzip.compress(self.encode()))
        return path

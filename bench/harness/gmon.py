"""Reads the calls and the time in a gmon file of this machine's own format."""

import struct
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from .process import Failure

HEADER_SIZE = 20
HISTOGRAM_TAG, ARC_TAG = 0, 1
ADDRESS = "Q" if struct.calcsize("P") == 8 else "I"
HISTOGRAM = struct.Struct(f"=x2{ADDRESS}II16x")
ARC = struct.Struct(f"=x2{ADDRESS}I")


@dataclass
class Gmon:
    calls_by_arc: Counter[tuple[int, int]] = field(default_factory=Counter)
    seconds_by_address: dict[int, float] = field(default_factory=dict)

    @property
    def calls(self) -> int:
        return self.calls_by_arc.total()

    @property
    def seconds(self) -> float:
        return sum(self.seconds_by_address.values())


def by_libgmon2(path: Path) -> bool:
    """libgmon2 starts with an all-zero arc, glibc with a histogram."""
    empty_arc = bytes([ARC_TAG]).ljust(ARC.size, b"\0")
    return path.exists() and path.read_bytes().startswith(empty_arc, HEADER_SIZE)


def read_gmon(path: Path) -> Gmon:
    if not path.exists():
        raise Failure(f"the program wrote no {path.name}")
    data = path.read_bytes()
    gmon = Gmon()
    offset = HEADER_SIZE
    while offset < len(data):
        if data[offset] == ARC_TAG:
            caller, callee, count = ARC.unpack_from(data, offset)
            offset += ARC.size
            if count:
                gmon.calls_by_arc[caller, callee] += count
        elif data[offset] == HISTOGRAM_TAG:
            low, high, size, rate = HISTOGRAM.unpack_from(data, offset)
            offset += HISTOGRAM.size
            for index, samples in enumerate(struct.unpack_from(f"={size}H", data, offset)):
                if samples:
                    address = low + index * (high - low) // size
                    earlier = gmon.seconds_by_address.get(address, 0.0)
                    gmon.seconds_by_address[address] = earlier + samples / rate
            offset += 2 * size
        else:
            raise Failure(f"{path.name} has a record with the unexpected tag {data[offset]}")
    return gmon

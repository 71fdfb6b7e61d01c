"""A strict reader of the full profile. It shares no code with the runtime or the gmon2 command."""

import gzip
import subprocess
from collections import Counter, defaultdict, namedtuple
from functools import cached_property

Mapping = namedtuple("Mapping", "start limit offset path build_id")
Location = namedtuple("Location", "mapping address function")
Sample = namedtuple("Sample", "stack time calls labels")

VARINT, BYTES = 0, 2


def read_varint(data, offset):
    value = shift = 0
    while True:
        byte = data[offset]
        value |= (byte & 0x7F) << shift
        offset, shift = offset + 1, shift + 7
        if byte < 0x80:
            assert value < 2**64
            return value, offset


class Message:
    """A protobuf message, indexed by the field numbers of profile.proto."""

    def __init__(self, data):
        self.fields, offset = defaultdict(list), 0
        while offset < len(data):
            key, offset = read_varint(data, offset)
            value, offset = read_varint(data, offset)
            assert key & 7 in (VARINT, BYTES), f"wire type {key & 7}"
            if key & 7 == BYTES:
                assert offset + value <= len(data), "a field runs past its message"
                value, offset = data[offset : offset + value], offset + value
            self.fields[key >> 3].append(value)

    def __getitem__(self, field):
        (value,) = self.fields[field] or [0]
        return value

    def messages(self, field):
        return [Message(data) for data in self.fields[field]]

    def numbers(self, field):
        numbers = []
        for value in self.fields[field]:
            if isinstance(value, int):
                numbers.append(value)
                continue
            offset = 0
            while offset < len(value):
                number, offset = read_varint(value, offset)
                numbers.append(number)
        return numbers

    def by_id(self, field, convert):
        table = {entry[1]: convert(entry) for entry in self.messages(field)}
        assert len(table) == len(self.fields[field]) and 0 not in table, "bad IDs"
        return table


class Module:
    """An ELF file as binutils shows it."""

    def __init__(self, path):
        self.path = path

    def _rows(self, *tool):
        text = subprocess.check_output([*tool, self.path], text=True, stderr=subprocess.DEVNULL)
        return [line.split() for line in text.splitlines()]

    @property
    def build_id(self):
        return next(row[-1] for row in self._rows("readelf", "-nW") if "ID:" in row)

    @cached_property
    def _segments(self):
        loads = [row for row in self._rows("readelf", "-lW") if row[:1] == ["LOAD"]]
        return [(int(row[1], 16), int(row[2], 16), int(row[4], 16)) for row in loads]

    @cached_property
    def _symbols(self):
        rows = [row for row in self._rows("nm", "-S", "--defined-only") if len(row) == 4]
        return [(int(row[0], 16), int(row[1], 16), row[3]) for row in rows]

    def function_at(self, file_offset):
        for offset, address, size in self._segments:
            if offset <= file_offset < offset + size:
                pc = file_offset - offset + address
                for start, length, name in self._symbols:
                    if start <= pc < start + length:
                        return name
        return None


class PprofFile:
    def __init__(self, path):
        profile = Message(gzip.decompress(path.read_bytes()))
        text = self._text = [data.decode() for data in profile.fields[6]]
        assert text[0] == ""
        self.sample_types = [(text[kind[1]], text[kind[2]]) for kind in profile.messages(1)]
        self.default_type = text[profile[14]]
        (self.period_type,) = [(text[kind[1]], text[kind[2]]) for kind in profile.messages(11)]
        self.period = profile[12]
        self.comments = [text[index] for index in profile.numbers(13)]

        self._mappings = profile.by_id(3, self._read_mapping)
        self._functions = profile.by_id(5, lambda function: text[function[2]])
        self._locations = profile.by_id(4, self._read_location)
        self.mappings = list(self._mappings.values())
        self.samples = [self._read_sample(sample) for sample in profile.messages(2)]
        self._modules = {m.path: Module(m.path) for m in self.mappings if m.path.startswith("/")}

    def _read_mapping(self, entry):
        return Mapping(entry[2], entry[3], entry[4], self._text[entry[5]], self._text[entry[6]])

    def _read_location(self, location):
        mapping = self._mappings[location[2]] if location[2] else None
        assert not mapping or mapping.start <= location[3] < mapping.limit, (mapping, location[3])
        names = [self._functions[line[1]] for line in location.messages(4)]
        return Location(mapping, location[3], names[-1] if names else None)

    def _read_sample(self, sample):
        labels = {
            self._text[label[1]]: self._text[label[2]] if label[2] else label[3]
            for label in sample.messages(3)
        }
        assert len(labels) == len(sample.fields[3]), "a label is repeated"
        stack = [self._locations[number] for number in sample.numbers(1)]
        time, calls = sample.numbers(2)[:2]  # with --wall, a third follows
        assert stack and not (time and calls) and max(time, calls) < 2**63
        assert not calls or len(stack) == 2
        return Sample(stack, time, calls, labels)

    @property
    def summary(self):
        return dict(line.split(": ", 1) for line in self.comments)

    def name(self, location):
        """The function at a location, or else the file name of its module."""
        mapping = location.mapping
        if location.function or not mapping:
            return location.function
        module = self._modules.get(mapping.path)
        function = module and module.function_at(location.address - mapping.start + mapping.offset)
        return function or mapping.path.rpartition("/")[2]

    def names(self, sample):
        return [self.name(location) for location in sample.stack]

    def calls(self, function, by=None):
        """Calls to a function: their number, or a table by a label or by "caller"."""
        table = Counter()
        for sample in self.samples:
            if sample.calls and self.name(sample.stack[0]) == function:
                key = self.name(sample.stack[1]) if by == "caller" else sample.labels.get(by)
                table[key] += sample.calls
        return table if by else sum(table.values())

    def seconds(self, function=None, by=None):
        """Time with a function anywhere on the stack: in all, or as a table by a label."""
        table = Counter()
        for sample in self.samples:
            if sample.time and (function is None or function in self.names(sample)):
                table[sample.labels.get(by)] += sample.time / 1e9
        return table if by else sum(table.values())

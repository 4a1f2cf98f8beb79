"""Finds and damages the parts of a 64-bit little-endian ELF file."""
import struct
from typing import NamedTuple


class Section(NamedTuple):
    header: int
    offset: int
    size: int


def sections(path):
    data = path.read_bytes()
    [table] = struct.unpack_from("<Q", data, 0x28)
    entry_size, count, names_index = struct.unpack_from("<HHH", data, 0x3A)
    headers = [table + index * entry_size for index in range(count)]
    [names] = struct.unpack_from("<Q", data, headers[names_index] + 0x18)
    found = {}
    for header in headers:
        start = names + struct.unpack_from("<I", data, header)[0]
        name = data[start : data.index(0, start)].decode()
        found[name] = Section(header, *struct.unpack_from("<QQ", data, header + 0x18))
    return found


def contents(path, name):
    section = sections(path).get(name)
    return path.read_bytes()[section.offset : section.offset + section.size] if section else b""


def patch(path, offset, layout, *values):
    data = bytearray(path.read_bytes())
    struct.pack_into("<" + layout, data, offset, *values)
    path.write_bytes(data)


def unit_offsets(path, name):
    """Where each unit or line table in a section starts, in the file."""
    data = contents(path, name)
    offsets = [0]
    while (end := offsets[-1] + 4 + struct.unpack_from("<I", data, offsets[-1])[0]) < len(data):
        offsets.append(end)
    return [sections(path)[name].offset + offset for offset in offsets]

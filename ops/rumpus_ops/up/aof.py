"""Redis's append-only files in the data folder: who wrote them, and repairing what a power cut has torn."""

import mmap
import os
import re
import shutil
import time
from pathlib import Path

_HEADER = re.compile(rb"([*$])(\d{1,10})\r\n")
_TORN_HEADER = re.compile(rb"([*$]\d{0,10}\r?)?")
_END_OF_A_COMMIT = b"\r\nEXEC\r\n"


def _files(folder: Path, kind: str) -> list[Path]:
    """Return the files that the manifest lists, oldest first. The base's kind is `b`, and the others' `i`."""
    manifest = folder / "appendonlydir" / "appendonly.aof.manifest"
    if not manifest.exists():
        return []
    names = re.findall(rf"^file (\S+) .*type {kind}", manifest.read_text(), re.MULTILINE)
    paths = [manifest.with_name(name) for name in names]
    return [path for path in paths if path.exists()]


def written_by(folder: Path) -> str | None:
    """Return `Redis` or `Valkey`, if the folder says. Each has dump formats that the other cannot read."""
    bases = _files(folder, "b")
    restored_backup = folder / "appendonly.aof"
    if not bases and restored_backup.exists():
        bases = [restored_backup]
    for base in bases:
        with base.open("rb") as file:
            head = file.read(40)
        if head.startswith((b"REDIS", b"VALKEY")):
            return "Valkey" if b"valkey-ver" in head else "Redis"
    return None


def repair_tail(folder: Path) -> Path | None:
    """Cut a torn last write, of which nobody was told. Returns the copy that was kept, if there was one."""
    files = _files(folder, "i")
    if not files:
        return None
    last = files[-1]
    size = last.stat().st_size
    if size == 0:
        return None
    with last.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if data[-len(_END_OF_A_COMMIT) :] == _END_OF_A_COMMIT:
            return None
        intact = _intact_length(data)
    if intact is None or intact == size:
        return None
    copy = folder / f"{last.name}.torn-{time.strftime('%Y%m%d-%H%M%S')}"
    shutil.copy(last, copy)
    os.truncate(last, intact)
    return copy


def _intact_length(data: mmap.mmap) -> int | None:
    """Return the length up to the last whole command outside a transaction.

    Return None if the damage is not just at the end.
    """
    written = len(data)
    while written and data[written - 1] == 0:
        written -= 1
    position = intact = words_left = 0
    in_transaction = False
    name = b""
    while header := _HEADER.match(data, position, written):
        position = header.end()
        count = int(header[2])
        begins_a_command = header[1] == b"*"
        expects_a_command = words_left == 0
        if begins_a_command != expects_a_command:
            return None
        if begins_a_command:
            words_left = count
            name = b""
            continue
        end = position + count + 2
        if end > written:
            return intact
        name = name or data[position : position + count].upper()
        position = end
        words_left -= 1
        if words_left == 0:
            if name == b"MULTI":
                in_transaction = True
            elif name == b"EXEC":
                in_transaction = False
            if not in_transaction:
                intact = position
    return intact if _TORN_HEADER.fullmatch(data, position, written) else None

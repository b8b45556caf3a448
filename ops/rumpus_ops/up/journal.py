"""Redis's append-only files in the data folder: who wrote them, and mending what a power cut has torn."""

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
    """Those that the manifest lists, oldest first. The kind is `b` for the base, or `i` for the rest."""
    manifest = folder / "appendonlydir" / "appendonly.aof.manifest"
    listed = (
        re.findall(rf"^file (\S+) .*type {kind}", manifest.read_text(), re.M) if manifest.exists() else []
    )
    return [path for name in listed if (path := manifest.with_name(name)).exists()]


def writer(folder: Path) -> str | None:
    """`Redis` or `Valkey`. Each has dump formats that the other cannot read."""
    for base in _files(folder, "b") or filter(Path.exists, [folder / "appendonly.aof"]):
        with base.open("rb") as file:
            head = file.read(40)
        if head.startswith((b"REDIS", b"VALKEY")):
            return "Valkey" if b"valkey-ver" in head else "Redis"
    return None


def mend_tail(folder: Path) -> Path | None:
    """Cut a torn last write, of which nobody was told. Returns the copy that was kept, if there was one."""
    files = _files(folder, "i")
    if not files or not (size := (last := files[-1]).stat().st_size):
        return None
    with last.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if data[-len(_END_OF_A_COMMIT) :] == _END_OF_A_COMMIT:
            return None
        sound = _sound_length(data)
    if sound is None or sound == size:
        return None
    copy = folder / f"{last.name}.torn-{time.strftime('%Y%m%d-%H%M%S')}"
    shutil.copy(last, copy)
    os.truncate(last, sound)
    return copy


def _sound_length(data: mmap.mmap) -> int | None:
    """Up to the last whole command outside a transaction. None if the damage is not just at the end."""
    written = len(data)
    while written and data[written - 1] == 0:
        written -= 1
    position = sound = words_left = 0
    in_transaction, name = False, b""
    while header := _HEADER.match(data, position, written):
        position, count = header.end(), int(header[2])
        if (header[1] == b"*") != (words_left == 0):
            return None
        if words_left == 0:
            words_left, name = count, b""
            continue
        end = position + count + 2
        if end > written:
            return sound
        name = name or data[position : position + count].upper()
        position, words_left = end, words_left - 1
        if words_left == 0:
            in_transaction = name == b"MULTI" or (in_transaction and name != b"EXEC")
            sound = sound if in_transaction else position
    return sound if _TORN_HEADER.fullmatch(data, position, written) else None

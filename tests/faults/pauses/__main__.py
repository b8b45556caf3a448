"""Time each fault, and rewrite the table in docs/guarantees.md: python -m tests.faults.pauses"""

import argparse
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import uvloop

from benchmarks.report import markdown, pages
from benchmarks.results import Results, this_machine
from rumpus_ops.environment import raise_open_file_limit
from tests.faults.pauses.faults import MEASUREMENTS, Row
from tests.faults.pauses.probes import GAME
from tests.support.stack import Stack

PAGE = pages.PROJECT / "docs" / "guarantees.md"


async def measure(stack: Stack, names: list[str]) -> list[Row]:
    rows = []
    for measurement in MEASUREMENTS:
        if measurement.__name__ in names:
            async for row in measurement(stack):
                print(" | ".join(cells(row)), file=sys.stderr)
                rows.append(row)
    return rows


def cells(row: Row) -> list[str]:
    return [row.fault, row.timed, markdown.number(row.seconds)]


def main() -> None:
    names = [measurement.__name__ for measurement in MEASUREMENTS]
    parser = argparse.ArgumentParser(prog="python -m tests.faults.pauses", description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=names, default=names, help="only print these")
    chosen = parser.parse_args().rows
    raise_open_file_limit()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Stack(Path(folder), rate_limit=0, grace_seconds=600)) as stack,
    ):
        stack.populate(gateways=2, matchmakers=2, workers=[GAME, GAME, "tictactoe"])
        rows = uvloop.run(measure(stack, chosen))
    table = markdown.table(["Fault", "Timed", "Seconds"], map(cells, rows))
    print(table)
    if chosen == names:
        section = f"{table}\n\n{markdown.setup(Results(this_machine()))}"
        PAGE.write_text(pages.fill(PAGE.read_text(), {"pauses": section}))


main()

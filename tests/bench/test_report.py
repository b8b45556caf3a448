"""The figures here are made up, to check the arithmetic."""

import shutil
from xml.etree import ElementTree

from benchmarks.compare import ROWS
from benchmarks.report import comparison, million, pages
from benchmarks.report.growth_tables import GAME_COUNTS
from benchmarks.report.markdown import PARTS
from benchmarks.results import Results


def cells(table):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]


def every_figure(value):
    names = ["cpu_us", "cpu_percent", "socket_kib"]
    others = ["per_second", "median_ms", "p99_ms", "driver_us", "whole_mib"]
    return dict.fromkeys([*names, *others, *(f"{name}.{part}" for name in names for part in PARTS)], value)


def made_up_growth():
    cases = {
        "idle": 1,
        "sockets": 4,
        "clicks": 1000,
        "matches": 60,
        "spread": 40,
        "fleet/8": 2,
        "fleet/32": 6,
    }
    cases |= {f"{pace}/{n}": cost for pace, cost in (("flat", 10), ("paced", 40)) for n in GAME_COUNTS}
    return Results({}, {case: [every_figure(value)] for case, value in cases.items()})


def test_ratios_are_of_medians_and_name_misses_and_peers_wins():
    costs = {"rumpus": [60, 900, 50], "colyseus": [50] * 3, "boardgame": [150] * 3, "socketio": [1200] * 3}
    results = Results({}, {f"cpu/{name}": [{"cpu_us": c} for c in runs] for name, runs in costs.items()})
    assert [row[2:] for row in cells(comparison.sections(results)["ratios"])[2:]] == [
        ["1.200 (1.000 to 18.000)", "1.2", "met; the peer wins"],
        ["0.400 (0.333 to 6.000)", "1/3", "**missed** by 20.0%"],
        ["0.050 (0.042 to 0.750)", "1/15", "met"],
    ]


def test_the_million_player_sum():
    text = million.sections(made_up_growth())["million"]
    rows = {row[0]: row[1:] for row in cells(text) if row}
    # 250,000 moves of 40 µs are 10 cores, 8,333 matches of 60 µs are 0.5, and 3% for 15,000 sockets makes 2.
    assert rows["**Cores**"] == ["12.5", "12.5", "12.5", "2.50", "12.5", "52.5"]
    assert "A single Redis fills its core at about 80,000 players" in text
    assert "67 gateways, 13 workers and 3 matchmakers" in text


def test_a_refresh_fills_every_marked_section_and_nothing_else(tmp_path):
    (tmp_path / "docs").mkdir()
    for page in pages.PAGES:
        shutil.copy(pages.PROJECT / page, tmp_path / page)
    page = tmp_path / "docs/performance.md"
    blank = pages.MARKED.sub(r"\1\3", page.read_text())
    page.write_text(blank)
    runs = {f"{row}/{name}": [every_figure(7)] for row, names in ROWS.items() for name in names}
    Results({"Machine": "made up"}, runs).write(tmp_path / "compare.json")
    made_up_growth().write(tmp_path / "growth.json")

    pages.refresh(tmp_path, tmp_path)

    assert "-->\n<!-- end" not in page.read_text()
    assert pages.MARKED.sub(r"\1\3", page.read_text()) == blank
    assert "7.00 µs" in "".join(ElementTree.parse(tmp_path / pages.CHART).getroot().itertext())

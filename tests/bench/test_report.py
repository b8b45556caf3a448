"""The report's arithmetic, on made-up figures, and that the manual shows the measured ones."""

import shutil
from xml.etree import ElementTree

from benchmarks.compare import ROWS
from benchmarks.report import comparison, million, pages
from benchmarks.report.growth_tables import GAME_COUNTS
from benchmarks.report.markdown import PARTS
from benchmarks.results import Results


def cells(table):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]


def copy_pages(folder):
    (folder / "docs").mkdir()
    for page in pages.PAGES:
        shutil.copy(pages.PROJECT / page, folder / page)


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


def test_a_figure_is_the_median_with_its_range_and_blank_if_not_measured():
    runs = {
        "cpu/rumpus": [{"cpu_us": cost} for cost in (60, 900, 50)],
        "memory/rumpus": [{"socket_kib": 12}],
    }
    assert cells(comparison.sections(Results({}, runs))["compare-costs"])[2:] == [
        ["Rumpus", "60.0 (50.0 to 900)", "", "12.0", ""]
    ]


def test_each_peer_that_beats_rumpus_gets_a_sentence():
    runs = {
        "cpu/rumpus": [{"cpu_us": cost} for cost in (60, 900, 40)],
        "cpu/colyseus": [{"cpu_us": 50}],
        "cpu/boardgame": [{"cpu_us": 150}],
        "cpu/socketio": [{"cpu_us": 1200}],
        "capacity/rumpus": [{"per_second": 3000}],
        "capacity/colyseus": [{"per_second": 8000}],
        "capacity/boardgame": [{"per_second": 3001}],
        "capacity/socketio": [{"per_second": 600}],
    }
    assert comparison.sections(Results({}, runs))["peers-ahead"].splitlines() == [
        "- **Colyseus, plain messages** uses less CPU flat out and sustains more moves a second.",
        "- **boardgame.io, in memory** sustains more moves a second.",
    ]


def test_the_million_player_sum():
    text = million.sections(made_up_growth())["million"]
    rows = {row[0]: row[1:] for row in cells(text) if row}
    # 250,000 moves of 40 µs are 10 cores, 8,333 matches of 60 µs are 0.5, and 3% for 15,000 sockets makes 2.
    assert rows["**Cores**"] == ["12.5", "12.5", "12.5", "2.50", "12.5", "52.5"]
    assert "A single Redis fills its core at about 80,000 players" in text
    assert "67 gateways, 13 workers and 3 matchmakers" in text


def test_a_refresh_fills_every_marked_section_and_nothing_else(tmp_path):
    copy_pages(tmp_path)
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


def test_the_manual_shows_the_stored_figures(tmp_path):
    copy_pages(tmp_path)
    pages.refresh(tmp_path)
    for page in *pages.PAGES, pages.CHART:
        shown, current = (pages.PROJECT / page).read_text(), (tmp_path / page).read_text()
        assert shown == current, "run `.venv/bin/python -m benchmarks.report.pages`"

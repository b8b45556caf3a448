"""The example game, for tests of a room in which whoever leaves is simply gone."""

from dataclasses import replace

from examples.nim import Nim


class NimWithoutStandIns(Nim):
    spec = replace(Nim.spec, bot_stands_in=False)

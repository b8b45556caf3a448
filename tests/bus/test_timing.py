"""The engine's times keep their relations."""

from dataclasses import replace

import pytest

from rumpus_bus.timing import Timing


def test_scaling_changes_every_time_alike():
    assert (Timing().scaled(0.5).lease, Timing().scaled(0.5).gateway_dead) == (0.8, 4)


def test_a_time_that_breaks_a_relation_is_refused_with_the_rule():
    with pytest.raises(ValueError, match="a healthy gateway must not be pinged"):
        replace(Timing(), heartbeat=2)

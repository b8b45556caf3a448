"""The partition engine: order, fail-over and timers for the workers and the matchmaker."""

from rumpus_bus.engine.batch import Batch
from rumpus_bus.engine.machine import Machine
from rumpus_bus.engine.replica import run_replica

__all__ = ["Batch", "Machine", "run_replica"]

from tests.faults.scenes import cleanup  # noqa: F401

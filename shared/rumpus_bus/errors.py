"""What can go wrong with Redis."""


class StartupError(Exception):
    """One line for the operator on why a service cannot start."""


class BusError(Exception):
    """A command failed. Unless this is a `NotApplied`, it may have taken effect all the same."""


class NotApplied(BusError):
    """Redis never got the command, or refused it before writing anything."""

    @property
    def out_of_memory(self) -> bool:
        return str(self).startswith("OOM")

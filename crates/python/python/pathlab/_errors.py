"""The exceptions that the native module raises."""

from typing import Literal, TypeAlias

NoPathReason: TypeAlias = Literal["start-blocked", "goal-blocked", "disconnected"]


class NoPathError(Exception):
    """A query has no path. `reason` is "start-blocked", "goal-blocked" or "disconnected"."""

    def __init__(self, message: str, reason: NoPathReason) -> None:
        super().__init__(message, reason)
        self.reason = reason

    def __str__(self) -> str:
        return str(self.args[0])

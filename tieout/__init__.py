"""Answers about financial documents in which every figure ties out to its source."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tieout.client import Client

__all__ = ["Client"]


def __getattr__(name: str) -> object:
    """The client is imported on first use, which keeps every command's start quick."""
    if name != "Client":
        raise AttributeError(name)
    from tieout.client import Client

    return Client

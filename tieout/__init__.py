"""Answers about financial documents in which every figure ties out to its source."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tieout.client import Client

__all__ = ["Client"]

# These libraries report to their makers unless told not to before they are imported.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", VLLM_NO_USAGE_STATS="1")


def __getattr__(name: str) -> object:
    """The client is imported on first use, which keeps every command's start quick."""
    if name != "Client":
        raise AttributeError(name)
    from tieout.client import Client

    return Client

"""Runs generated code where it can do no harm. `runner.py` is what runs inside, and is never imported."""

from tieout.sandbox.pool import MOST_OUTPUT, Backend, Cell, Run, Sandbox

__all__ = ["MOST_OUTPUT", "Backend", "Cell", "Run", "Sandbox"]

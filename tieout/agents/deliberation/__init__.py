"""Questions of judgement: a panel of personas weighs cited evidence, and its memo records the dissent."""

from tieout.agents.deliberation.triage import needs_deliberation, note_for

__all__ = ["needs_deliberation", "note_for"]

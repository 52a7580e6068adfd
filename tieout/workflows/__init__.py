"""Control flow and budgets only. No I/O, and nothing in a history but ids."""

"""Makes examples for the parser from seeds, trains it, and measures it."""

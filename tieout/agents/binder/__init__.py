"""Binds a name to the cell that prints it, for one company and period."""

"""Holding the figures against one another: subtotals, and those printed twice."""

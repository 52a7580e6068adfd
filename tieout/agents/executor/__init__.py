"""Runs a query."""

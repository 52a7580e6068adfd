"""Runs a question set through the real product and scores it."""

"""Kills the worker, the API and the Temporal server at random under load, and checks that nothing is lost."""

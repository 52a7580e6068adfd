"""Trains the binder's scorer. docs/binding.md describes the examples, the model and the results."""

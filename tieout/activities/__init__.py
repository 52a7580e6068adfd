"""Thin, retried steps: load by id, call an agent, store, return ids."""

"""Answers about financial documents in which every figure ties out to its source."""

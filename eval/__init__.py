"""Measurements of accuracy and speed, and the scripts that train the shipped weights."""

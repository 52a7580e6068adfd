"""Bytes to blocks, and blocks to facts and passages."""

"""The steps that several formats share, from bytes and loose cells to blocks."""

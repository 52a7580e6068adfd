"""The types that every other part speaks. Pure: imports nothing else of ours."""

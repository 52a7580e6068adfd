"""A trained scorer of which fact a name means, and of how sure that is. docs/binding.md describes it."""

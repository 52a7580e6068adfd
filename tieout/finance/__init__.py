"""The vocabulary of finance and its arithmetic. Pure."""

"""Screens of thousands of companies, beside DuckDB."""

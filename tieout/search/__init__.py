"""Finding passages and table rows, by keyword and by meaning."""

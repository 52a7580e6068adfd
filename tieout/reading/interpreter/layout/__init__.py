"""A table's shape: its headers, labels and figures, and which rows stand under which."""

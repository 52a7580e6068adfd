"""Training the ranker. See docs/ranker.md."""

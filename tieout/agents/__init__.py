"""The steps of answering a question, as plain typed functions."""

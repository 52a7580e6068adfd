"""The risk of a set of weights, and the smallest change to them that meets some limits."""

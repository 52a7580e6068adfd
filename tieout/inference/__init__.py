"""The models that tieout runs."""

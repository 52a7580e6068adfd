"""Times tieout through its interfaces, beside the floor and a peer from the same run."""

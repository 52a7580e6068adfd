"""Settings, and putting the parts together into running processes."""

"""The query language as text: parsing it, printing it, and finding its faults."""

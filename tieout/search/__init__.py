from tieout.search.index import Index

__all__ = ["Index"]

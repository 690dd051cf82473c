from tests.server.walls import label

__all__ = ["label"]

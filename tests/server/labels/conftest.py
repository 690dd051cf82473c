from tests.server.search.conftest import catalogue, fresh

__all__ = ["catalogue", "fresh"]

from tests.server.importing.conftest import museum

__all__ = ["museum"]

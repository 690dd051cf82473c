from tests.server.conftest import own_settings, postgres  # noqa: F401

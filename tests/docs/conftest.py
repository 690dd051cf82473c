from tests.pages.conftest import browser, camera, camera_file, device  # noqa: F401

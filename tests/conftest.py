import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("ARTGLANCE_TEST_DATA", Path(__file__).resolve().parents[2] / "shared"))


@pytest.fixture(scope="session")
def shared():
    """The folder of benchmark data, which belongs to others and is not in the repository."""
    if not (DATA / "gallery").is_dir():
        pytest.skip(f"needs the benchmark data in {DATA}")
    return DATA

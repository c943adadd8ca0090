import os

import pytest
from hypothesis import HealthCheck, settings

from support import SHARED, Web

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture(scope="session")
def shared():
    """The folder of real blogs and public test sets, which is not part of the project."""
    if not (SHARED / "reference").is_dir():
        if os.environ.get("CI"):
            pytest.fail(f"CI needs {SHARED}")
        pytest.skip(f"needs the corpus and reference sets in {SHARED}")
    return SHARED

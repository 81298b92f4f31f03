import os

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command line does

# The same examples on every run, and no test that depends on the clock.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite the generated files")


@pytest.fixture
def golden(request):
    """Holds a generated file against the text that it should have."""

    def check(path, text):
        if request.config.getoption("--update-golden"):
            path.write_text(text)
        assert path.read_text() == text, "if it is meant: pytest tests/golden --update-golden"

    return check

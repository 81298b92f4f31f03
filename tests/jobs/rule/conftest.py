from tests.jobs.tables.conftest import run

__all__ = ["run"]

from tests.catalog.conftest import archive

__all__ = ["archive"]

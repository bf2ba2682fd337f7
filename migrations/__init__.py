"""Alembic migrations: every format that an archive has had."""

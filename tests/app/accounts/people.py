"""Accounts and logged-in clients for tests."""

import re

from argon2 import PasswordHasher

from catalog.accounts import credentials, users

PASSWORD = "high water mark"
# The hash states its own cost, so a cheap one goes through the same check.
CHEAP_HASH = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1).hash(PASSWORD)


def add_user(archive, name, role=None):
    """A name that is a role has that role."""
    with archive.writing() as connection:
        return users.add_user(connection, name, role or name, CHEAP_HASH)


def program(app, archive, user):
    with archive.writing() as connection:
        _, secret = credentials.make_token(connection, user, "tests")
    client = app.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {secret}"
    return client


def csrf_token(client):
    page = client.get("/login", follow_redirects=True)
    return re.search(r'name="csrf-token" content="(.*?)"', page.text)[1]


def log_in(client, name, password=PASSWORD, **options):
    form = {"name": name, "password": password, "csrf_token": csrf_token(client)}
    return client.post("/login", data=form, **options)


def logged_in(app, name, password=PASSWORD):
    """A client that sends the CSRF token, as the pages' scripts do."""
    client = app.test_client()
    assert log_in(client, name, password).status_code == 303
    client.environ_base["HTTP_X_CSRFTOKEN"] = csrf_token(client)
    return client

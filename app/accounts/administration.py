"""Admins' management of users."""

from flask import Blueprint, abort, render_template
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from app.accounts.rules import admin_only
from app.json_body import Body, Plain, read
from app.paging import Page
from app.services import services
from catalog.accounts import passwords, users
from catalog.accounts.users import User

blueprint = Blueprint("administration", __name__)


class NewUser(Body):
    name: Plain
    role: Plain
    password: Plain


class UserChange(Body):
    role: Plain = ""
    password: Plain = ""


def _everyone() -> list[User]:
    with services().archive.reading() as connection:
        return users.list_users(connection)


def _insist_on_an_admin(connection: Connection) -> None:
    """Undoes the caller's transaction if it would leave nobody to manage the users."""
    if not any(user.has_role("admin") for user in users.list_users(connection)):
        abort(409, "this is the last admin. Make someone else an admin first")


@blueprint.get("/users")
@admin_only
def page() -> str:
    return render_template(
        "accounts/users.html", users=_everyone(), roles=users.ROLES, shortest=passwords.SHORTEST
    )


@blueprint.get("/api/users")
@admin_only
def list_users() -> ResponseReturnValue:
    return Page.of_api().reply_from([user.record() for user in _everyone()])


@blueprint.post("/api/users")
@admin_only
def add() -> ResponseReturnValue:
    body = read(NewUser)
    password_hash = passwords.hash_password(body.password)
    with services().archive.writing() as connection:
        return users.add_user(connection, body.name, body.role, password_hash).record(), 201


@blueprint.patch("/api/users/<name>")
@admin_only
def change(name: str) -> ResponseReturnValue:
    body = read(UserChange).given()
    password_hash = "password" in body and passwords.hash_password(body["password"])
    with services().archive.writing() as connection:
        user = users.named_user(connection, name)
        if password_hash:
            users.set_password(connection, user, password_hash)
        if "role" in body:
            users.set_role(connection, user, body["role"])
        _insist_on_an_admin(connection)
        return users.named_user(connection, name).record()


@blueprint.delete("/api/users/<name>")
@admin_only
def remove(name: str) -> ResponseReturnValue:
    with services().archive.writing() as connection:
        users.remove_user(connection, users.named_user(connection, name))
        _insist_on_an_admin(connection)
    return "", 204

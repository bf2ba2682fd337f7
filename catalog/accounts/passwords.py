"""Passwords, hashed with Argon2id at the library's settings (RFC 9106, low memory)."""

import secrets
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from catalog.accounts.errors import AccountError

SHORTEST = 10
LONGEST = 200
HASHER = PasswordHasher()


def hash_password(password: str) -> str:
    """Slow on purpose, so call it before the transaction that stores the result."""
    if not SHORTEST <= len(password) <= LONGEST:
        raise AccountError(f"a password needs {SHORTEST} to {LONGEST} characters")
    return HASHER.hash(_as_bytes(password))


def matches(password: str, password_hash: str | None) -> bool:
    """Takes as long without a hash, so that timing does not tell which names exist."""
    try:
        return HASHER.verify(password_hash or _nobodys_hash(), _as_bytes(password))
    except VerificationError:
        return False


@cache
def _nobodys_hash() -> str:
    return HASHER.hash(secrets.token_bytes())


def _as_bytes(password: str) -> bytes:
    # Keyboards differ in whether they send an accent as a character of its own.
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")

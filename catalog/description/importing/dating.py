"""Settles whether a catalogue writes the day or the month first."""

from contextlib import suppress
from typing import get_args

from catalog.description.dates import DateError, Order, Period, read_date
from catalog.description.importing.entries import Entry


def _as(text: str, order: Order | None) -> Period | None:
    with suppress(DateError):
        return read_date(text, order)
    return None


def order_shown(entries: list[Entry], field: str) -> tuple[Order, str] | None:
    """The order that a column's own dates prove, such as by 13/08/2002, and a note saying so.

    Nothing is proved by a column that has both orders, and nothing needs to be if no date is in
    doubt.
    """
    written = {entry.texts.get(field, ""): entry.where for entry in reversed(entries)}
    proofs: dict[Order, str] = {}
    in_doubt = False
    for text, where in written.items():
        readings = {order: period for order in get_args(Order) if (period := _as(text, order))}
        in_doubt |= len(set(readings.values())) > 1
        if len(readings) == 1:
            proofs[next(iter(readings))] = f'{where} has "{text}"'
    if not in_doubt or len(proofs) != 1:
        return None
    ((order, proof),) = proofs.items()
    return order, f"read the {field} dates {order}, because {proof}"

"""What every format of catalogue is read into, and the limits that they share."""

from dataclasses import dataclass, field

LARGEST_FILE = 200_000_000
"""In bytes, and for a workbook also once unpacked."""
MOST_ENTRIES = 500_000
MOST_COLUMNS = 500
LONGEST_TEXT = 100_000
TOO_MANY = f"has over {MOST_ENTRIES:,} entries: split it"


class CatalogueError(Exception):
    """The file cannot be imported. Each argument is one cause, and does not name the file."""


@dataclass(frozen=True)
class Entry:
    where: str
    """Such as "row 7"."""
    texts: dict[str, str]
    """By field of a Description. The dates are still as they were written."""
    files: list[str]
    """Paths, file names or stems. Each that is in the archive gets the texts."""
    reels: list[str]
    """Tried if there are no files, and otherwise only to choose between files of one name."""
    identifiers: list[str]
    """Tried last, both as stems and as reels."""


@dataclass
class Catalogue:
    entries: list[Entry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, entry: Entry) -> None:
        if len(self.entries) + len(self.problems) >= MOST_ENTRIES:
            raise CatalogueError(TOO_MANY)
        if long := [name for name, text in entry.texts.items() if len(text) > LONGEST_TEXT]:
            self.problems.append(
                f"{entry.where}: the {long[0]} has over {LONGEST_TEXT:,} characters"
            )
        self.entries.append(entry)

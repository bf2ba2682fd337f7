"""Breaks timed words into lines, as short as captions, so that each matches only its own shots."""

from collections.abc import Iterable, Iterator

from detectors.speech.whisper import Word

LONGEST_PAUSE = 1.0
LONGEST_SECONDS = 6.0
CLAUSE_SECONDS = 3.0
"""From this length up, a comma ends a line too."""
SHORTEST_SECONDS = 0.8
"""So that the full stop of "St." or "Dr." does not end one."""
STOPS = tuple(".?!。？！؟।")  # noqa: RUF001
COMMAS = tuple(",;:，、،")  # noqa: RUF001


def lines(words: Iterable[Word]) -> Iterator[tuple[float, float, str]]:
    line: list[Word] = []
    for word in words:
        if not any(letter.isalnum() for letter in word.text):
            # Punctuation takes the time of the pause that it stands for.
            line[-1:] = [last._replace(text=last.text + word.text) for last in line[-1:]]
            continue
        if line and _breaks(line, word):
            yield _joined(line)
            line = []
        line.append(word)
    if line:
        yield _joined(line)


def _breaks(line: list[Word], word: Word) -> bool:
    last, seconds = line[-1], line[-1].end - line[0].start
    if word.start - last.end > LONGEST_PAUSE:
        return True
    if word.text[0].isascii() and not word.text[0].isspace():
        return False  # It goes on from a hyphen, an apostrophe or a decimal point.
    return (
        word.end - line[0].start > LONGEST_SECONDS
        or (last.text.endswith(STOPS) and seconds >= SHORTEST_SECONDS)
        or (last.text.endswith(COMMAS) and seconds >= CLAUSE_SECONDS)
    )


def _joined(line: list[Word]) -> tuple[float, float, str]:
    return line[0].start, line[-1].end, "".join(word.text for word in line).strip()

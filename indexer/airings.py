"""Matches the fingerprints of new videos with the archive's, at a bounded cost for each shot."""

from collections import defaultdict
from collections.abc import Mapping

from sqlalchemy import Connection

from catalog.airings.grouping import Copy
from catalog.airings.lookup import (
    BUCKET,
    Buckets,
    buckets_of,
    file_keys,
    fingerprints_by_id,
    unmatched_of,
    unmatched_videos,
)
from catalog.airings.storing import store_copies
from catalog.archive import Archive
from detectors.fingerprints.keys import keys_of
from detectors.fingerprints.proof import Clues, Overlap, overlap
from detectors.fingerprints.record import Fingerprint

MOST_COMPARED = 12
"""For each shot."""


def match_due(archive: Archive) -> int:
    """Matches every video that waits for it. Returns how many."""
    with archive.reading() as connection:
        due = unmatched_videos(connection)
    return sum(match_video(archive, video_id) for video_id in due)


def match_video(archive: Archive, video_id: int) -> bool:
    """False if nothing was due, or another run got there first."""
    with archive.reading() as connection:
        packed = unmatched_of(connection, video_id)
        if not packed:
            return False
        matching = _Matching(packed)
        buckets = buckets_of(connection, matching.all_keys)
        found = matching.copies(connection, buckets)
    with archive.writing() as connection:
        if unmatched_of(connection, video_id).keys() != packed.keys():
            return False
        # Another run may have matched or removed a video since. Only what is new is compared.
        latest = buckets_of(connection, matching.all_keys)
        if latest != buckets:
            found = matching.copies(connection, latest)
        file_keys(connection, matching.keys, latest)
        store_copies(connection, found)
    return True


class _Matching:
    def __init__(self, packed: Mapping[int, bytes]) -> None:
        self._packed = packed
        self.keys = {number: keys_of(Fingerprint.unpack(data)) for number, data in packed.items()}
        self.all_keys = {key for own in self.keys.values() for key in own}
        self._compared: dict[tuple[int, int], Overlap | None] = {}

    def copies(self, connection: Connection, buckets: Buckets) -> list[Copy]:
        proposed = self._proposed(buckets)
        wanted = {other for others in proposed.values() for other in others}
        stored = fingerprints_by_id(connection, wanted)
        found = []
        for one, others in proposed.items():
            fresh = [other for other in others if (one, other) not in self._compared]
            if fresh:
                clues = Clues(self._packed[one])
                self._compared |= {(one, n): overlap(clues, Clues(stored[n])) for n in fresh}
            found += [Copy(one, n, *same) for n in others if (same := self._compared[one, n])]
        return found

    def _proposed(self, buckets: Buckets) -> dict[int, list[int]]:
        """For each shot, those that share its rarest keys, earlier shots of its own video too."""
        earlier, proposed = defaultdict[int, list[int]](list), {}
        for one, keys in self.keys.items():
            votes = defaultdict[int, float](float)
            for key in keys:
                bucket = buckets.get(key, []) + earlier[key][-BUCKET:]
                for other in bucket:
                    votes[other] += 1 / len(bucket) ** 2
                earlier[key].append(one)
            proposed[one] = sorted(votes, key=lambda n: (votes[n], n), reverse=True)[:MOST_COMPARED]
        return proposed

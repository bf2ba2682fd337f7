from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detectors.shots import Transition
from detectors.shots.grouping import Grouper

# A letter for each frame: in a shot, blank, cut, dissolve, fade, wipe, and a doubtful dissolve.
CHANCES = dict(zip(".cdfw", np.eye(5, dtype=np.float32), strict=True))
CHANCES |= {"_": CHANCES["."], "?": (CHANCES["."] + CHANCES["d"]) / 2}


def push(grouper, letters):
    return grouper.push(np.array([CHANCES[each] for each in letters]), [c == "_" for c in letters])


@pytest.mark.parametrize(
    ("letters", "expected"),
    [
        ("....c....", [(4, 4, "cut")]),
        ("c........", []),
        ("...dd..dd....", [(3, 8, "dissolve")]),
        ("...????....", []),
        ("...??w??....", [(3, 7, "dissolve")]),
        ("...c..dddd....", [(3, 3, "cut"), (6, 9, "dissolve")]),
        ("...ff______ff....", [(3, 12, "fade")]),
        ("...ff______c....", [(3, 11, "fade")]),
        ("...ff......ff....", [(3, 4, "fade"), (11, 12, "fade")]),
        ("...c______c....", [(3, 3, "cut"), (10, 10, "cut")]),
        ("...ff" + "_" * 30 + "ff....", [(3, 4, "fade"), (35, 36, "fade")]),
        ("fff......fff", []),
    ],
)
def test_known_runs(letters, expected):
    grouper = Grouper(longest=20)
    assert push(grouper, letters) + grouper.finish() == [Transition(*each) for each in expected]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(list(CHANCES)), st.integers(1, 30)), max_size=20))
def test_any_chances_give_ordered_transitions_with_a_bounded_lag(stretches):
    letters = "".join(letter * count for letter, count in stretches)
    grouper, found = Grouper(longest=20), []
    for seen, letter in enumerate(letters, 1):
        promised = grouper.settled
        new = push(grouper, letter)
        assert all(each.first >= promised for each in new)
        assert max(promised, seen - 20) <= grouper.settled <= seen
        found += new
    found += grouper.finish()
    assert all(0 < each.first <= each.last < len(letters) for each in found)
    assert all(one.last < other.first for one, other in pairwise(found))

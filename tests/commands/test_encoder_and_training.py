import json
import shutil

import cv2
import pytest

from training import scenes
from training.encoding import write_video

pytestmark = pytest.mark.encoder


def listed(floodreel, *arguments):
    return json.loads(floodreel(*arguments, "--format", "json").stdout)


@pytest.fixture
def videos(tmp_path):
    folder = tmp_path / "videos"
    folder.mkdir()
    write_video(folder / "a.mp4", [*scenes.studio(30), *scenes.flood(50), *scenes.street(30)])
    return folder


def test_without_the_encoder_classic_results_are_stored_and_filled_in_later(
    floodreel, videos, tmp_path
):
    empty = str(tmp_path / "empty")
    done = floodreel("index", videos, HF_HUB_OFFLINE="1", HF_HOME=empty, FLOODREEL_CACHE=empty)
    assert done.returncode == 0
    assert "classic results only" in done.stderr
    assert listed(floodreel, "status")[0]["classic"]

    assert "Indexed 1 video" in floodreel("index", videos).stderr
    (clip,) = listed(floodreel, "search", "Hochwasser")
    assert (clip["start"], clip["end"], clip["tier"]) == (1.2, 3.2, "flood")
    assert clip["evidence"]["picture"] > 0.9

    assert "1 unchanged" in floodreel("index", "--classic", videos).stderr
    assert not listed(floodreel, "status")[0]["classic"]


def test_train_reports_before_and_after_and_rescores_without_the_footage(
    floodreel, videos, tmp_path
):
    floodreel("index", videos)
    (before,) = listed(floodreel, "search", "flood")
    shutil.rmtree(videos)
    for seed in range(6):
        for label, scene in (("flood", scenes.flood), ("other", scenes.street)):
            folder = tmp_path / "labelled" / "photos" / f"source{seed % 3}" / label
            folder.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(folder / f"{seed}.jpg"), next(scene(1, seed=seed))[..., ::-1])
    done = floodreel("train", "labelled")
    assert done.returncode == 0
    assert "Scored 1 video again" in done.stderr
    assert {"Before", "After"} <= {line.split(" ")[0] for line in done.stdout.splitlines()}
    (after,) = listed(floodreel, "search", "flood")
    assert (after["start"], after["end"]) == (before["start"], before["end"])
    assert after["score"] != before["score"]


def test_train_says_what_an_empty_folder_lacks(floodreel, tmp_path):
    done = floodreel("train", ".")
    assert done.returncode == 1
    assert "photos/SOURCE/flood" in done.stderr
    assert not (tmp_path / "archive" / "parameters").exists()


def test_evaluate_beats_one_word_on_a_subset_of_the_real_photos(floodreel, shared_data, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "photos").symlink_to(shared_data / "photos")
    done = floodreel("evaluate", "data", "--detector", "flood", "--photos", "20")
    assert done.returncode == 0
    rows = [line.split("  ") for line in done.stdout.splitlines()]
    precision = {row[0]: next(filter(None, row[1:])) for row in rows if len(row) > 1}
    assert float(precision["Floodreel"]) > max(0.98, float(precision['The one word "flood"']))
    assert "Recall" in (tmp_path / "precision-recall.svg").read_text()

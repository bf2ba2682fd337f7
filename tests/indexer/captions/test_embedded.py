import pytest

from indexer.decoding import VideoFile
from tests.indexer import tapes
from training.encoding import write_video


def captions_in(path):
    with VideoFile(path, with_captions=True) as video:
        for _ in video.frames():
            pass
        found = video.captions.finish(video.first_stamp, video.end)
    return [(round(s, 1), round(e, 1), text) for s, e, text in found], video.captions.notes


def test_cea608_channels_are_kept_apart(tmp_path):
    def second_channel(codes):
        return [code | 0x800 if code < 0x2000 else code for code in codes]

    english, french = tapes.pop_on("FLOOD WARNING"), second_channel(tapes.pop_on("CRUE"))
    first = [*english[:4], *french, 0x1420, *english[4:], *[0] * 34, 0x142C]
    programme_name = [0x0103, *tapes.codes_of("NEWS"), 0x0F00]
    second = [0x1520, 0x1470, *tapes.codes_of("RIADA"), *programme_name, 0x152F]
    first, second = (codes + [0] * 75 for codes in (first, second))
    path = tapes.h264_with_sei(tmp_path / "a.ts", 75, 4, lambda n: tapes.a53(first[n], second[n]))
    assert captions_in(path) == (
        [(0.3, 3, "CRUE"), (0.4, 3, "RIADA"), (0.6, 2, "FLOOD WARNING")],
        [],
    )


def test_cea608_in_a_real_broadcast(shared_data):
    captions, _ = captions_in(shared_data / "formats" / "cea608-captions.ts")
    assert [caption[:2] for caption in captions] == [(1, 4), (5, 7), (7, 10)]
    assert captions[0][2].startswith("ASUKA")


@pytest.mark.parametrize("delay", [0, 5])
def test_a_subtitle_track_counts_from_the_first_picture(tmp_path, delay):
    picture = write_video(tmp_path / "plain.mkv", tapes.grey(75), options={"bf": "0"})
    (tmp_path / "text.srt").write_text(tapes.srt("<i>Köln</i>\nam Rhein"), encoding="utf-8")
    path = tapes.with_subtitle_track(tmp_path / "a.mkv", picture, tmp_path / "text.srt", delay)
    assert captions_in(path) == ([(1, 2, "Köln am Rhein")], [])


def test_a_quicktime_caption_track(tmp_path):
    picture = write_video(tmp_path / "plain.mp4", tapes.grey(125), options={"bf": "0"})
    lines = [
        ("00:00:01:00", tapes.pop_on("Flood")),
        ("00:00:03:00", [0x142C]),
        ("00:00:04:00", [0x1420]),
    ]
    (tmp_path / "text.scc").write_bytes(tapes.scc(*lines))
    path = tapes.with_subtitle_track(tmp_path / "a.mov", picture, tmp_path / "text.scc")
    assert captions_in(path) == ([(1, 3, "Flood")], [])


def test_a_track_that_is_not_utf8_is_noted_and_the_rest_is_kept(tmp_path):
    picture = write_video(tmp_path / "plain.mkv", tapes.grey(100), options={"bf": "0"})
    (tmp_path / "text.srt").write_bytes(
        f"{tapes.srt('Köln', 0)}\n{tapes.srt('Bonn', 2)}".encode("cp1252")
    )
    path = tapes.with_subtitle_track(tmp_path / "a.mkv", picture, tmp_path / "text.srt")
    assert captions_in(path) == (
        [(2, 3, "Bonn")],
        ["part of subtitle track 1 is damaged or not UTF-8"],
    )

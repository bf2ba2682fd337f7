"""Encoded photos whose every pixel is labelled, as they are and as news would show them."""

from dataclasses import dataclass

import numpy as np

from detectors.active_picture import active_picture
from detectors.classic import Findings, examine
from detectors.encoder import PictureEncoder
from detectors.frames import Mask, Pixels, Scores, resized
from detectors.masks import KeyFrame
from detectors.masks.cues import stretched
from detectors.patch_score import PatchModel
from detectors.water import WaterModel
from indexer.pictures import read_picture, shrunk
from training.folder import LabelledFolder, Photo, TooLittleDataError
from training.news_looks import LOOKS, as_news

SIDE = 480
# Encoding takes most of the time, so a large folder is thinned to these numbers.
MOST_MASKED = 400
MOST_DRY = 240
# Their pictures are no floods, but many show water, and the mask is of water.
WET_SOURCES = ("sea", "everyday")
# Bars are cropped off before encoding, so those looks would teach nothing new.
NEWS_LOOKS = ("night", "banners", "grey water", "close-up", "black and white")


@dataclass(frozen=True)
class Example:
    photo: Photo
    look: str | None
    key: KeyFrame
    water: Mask

    def truth(self, width: int, height: int) -> Scores:
        """The share of water in each cell of a grid over the encoded box."""
        inside = self.water[self.key.box.slices(*self.water.shape)]
        return stretched(inside.astype(np.float32), width, height)

    def findings(self, patch: PatchModel, water: WaterModel) -> Findings:
        small = resized(self.key.picture)[None]
        return examine(small, np.zeros(1), np.ones(1, bool), patch, water)


def gather(data: LabelledFolder, encoder: PictureEncoder) -> list[Example]:
    """Each masked photo as it is and in one news look, and dry photos, a third of them in one."""
    photos = data.photos()
    masked = thinned([photo for photo in photos if photo.mask], MOST_MASKED)
    dry = thinned(
        [each for each in photos if not each.flood and each.source not in WET_SOURCES], MOST_DRY
    )
    if len(masked) < 3 or not dry:
        raise TooLittleDataError("three flood photos with masks, and dry photos")
    looks = [NEWS_LOOKS[at % len(NEWS_LOOKS)] for at in range(len(photos))]
    shown = [(photo, None) for photo in masked] + list(zip(masked, looks, strict=False))
    shown += [(photo, None if at % 3 else looks[at]) for at, photo in enumerate(dry)]
    return [example(photo, encoder, look, seed) for seed, (photo, look) in enumerate(shown)]


def example(
    photo: Photo, encoder: PictureEncoder, look: str | None = None, seed: int = 0
) -> Example:
    picture = shrunk(read_picture(photo.path), SIDE)
    water = np.zeros_like(picture)
    if photo.mask:
        water = resized(read_picture(photo.mask), picture.shape[1], picture.shape[0])
    if look is None:
        return Example(photo, look, key_frame(picture, encoder), water[..., 0] > 127)
    shown = as_news(picture, look, np.random.default_rng(seed))
    return Example(photo, look, key_frame(shown, encoder), _still_in_view(water, look, seed))


def key_frame(picture: Pixels, encoder: PictureEncoder, index: int = 0) -> KeyFrame:
    box = active_picture(resized(picture)[None])
    (tokens,) = encoder.encode([picture[box.slices(*picture.shape[:2])]]).tokens
    return KeyFrame(index, picture, box, tokens.astype(np.float16))


def thinned(photos: list[Photo], most: int) -> list[Photo]:
    return [photos[at] for at in np.linspace(0, len(photos) - 1, min(most, len(photos)), dtype=int)]


def _still_in_view(water: Pixels, look: str, seed: int) -> Mask:
    """The mask under the same look. What a look covers is alike over black and over white."""
    black, white, shown = (
        LOOKS[look](each, np.random.default_rng(seed))[..., 1].astype(np.int16)
        for each in (np.zeros_like(water), np.full_like(water, 255), water)
    )
    return np.asarray(2 * (shown - black) > white - black)

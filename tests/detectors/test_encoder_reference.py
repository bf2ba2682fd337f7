"""The encoder against `transformers`. Run with `-s` to see the figures."""

import cv2
import numpy as np
import pytest
from PIL import Image

from detectors.encoder import PictureEncoder, TextEncoder, prepare
from detectors.encoder.model import REPOSITORY, REVISION
from detectors.encoder.runtime import unit

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

pytestmark = [pytest.mark.reference, pytest.mark.encoder]

TEXTS = [
    "Wildfire at NIGHT",
    "Überschwemmung in der Straße",
    "наводнение",
    "洪水 🌊",
    "فيضان",
    "lũ lụt",
    '  two  spaces,\ta tab\nand "quotes" - 1953! ',
    "",
    "a very long query " * 40,
]


@pytest.fixture(scope="module")
def reference():
    return transformers.AutoModel.from_pretrained(REPOSITORY, revision=REVISION).eval()


def graphics():
    colours = [(0, 0, 0), (16, 16, 16), (128, 128, 128), (255, 255, 255), (0, 0, 255), (0, 177, 64)]
    flat = [np.full((360, 640, 3), colour, np.uint8) for colour in colours]
    titles = [
        cv2.putText(card.copy(), "BREAKING", (60, 200), 0, 3, (230, 30, 30), 7) for card in flat
    ]
    bars = np.uint8([[[r, g, b] for g in (191, 0) for r in (191, 0) for b in (191, 0)]])
    ramp = np.broadcast_to(np.arange(256, dtype=np.uint8)[:, None], (144, 256, 3))
    snow = np.random.default_rng(1).integers(0, 256, (576, 720, 3), np.uint8)
    return [*flat, *titles, bars.repeat(405, 0).repeat(90, 1), ramp, snow, flat[4][:1, :1]]


def photos(request, start, step):
    paths = sorted(request.getfixturevalue("shared_data").glob("photos/*/*/*.jpg"))[start::step]
    return [np.asarray(Image.open(path).convert("RGB")) for path in paths]


KINDS = {
    "flat and graphic": lambda request: graphics(),
    "photos": lambda request: photos(request, 7, 40),
    "dark": lambda request: [photo // 8 for photo in photos(request, 11, 120)],
    "letterboxed": lambda request: [
        np.pad(photo, [((70, 70), (0, 0), (0, 0)), ((0, 0), (300, 300), (0, 0))][index % 2])
        for index, photo in enumerate(photos(request, 13, 120))
    ],
    "full HD": lambda request: [
        cv2.resize(photo, (1920, 1080)) for photo in photos(request, 17, 400)
    ],
}


@pytest.mark.parametrize("kind", KINDS)
def test_pictures_match(reference, kind, request):
    pictures = KINDS[kind](request)
    processor = transformers.AutoImageProcessor.from_pretrained(REPOSITORY, revision=REVISION)
    with torch.no_grad():
        inputs = processor(pictures, input_data_format="channels_last", return_tensors="pt")
        expected = reference.vision_model(**inputs)
    vectors = unit(expected.pooler_output.numpy())
    tokens = unit(expected.last_hidden_state.numpy()).reshape(-1, 14, 14, 768)

    precise = PictureEncoder(prepare(), precise=True).encode(pictures[-3:])
    assert (precise.vectors * vectors[-3:]).sum(-1).min() > 0.9999
    assert (unit(precise.tokens) * tokens[-3:]).sum(-1).min() > 0.999

    fast = PictureEncoder(prepare()).encode(pictures)
    cosines = (fast.vectors * vectors).sum(-1)
    token_cosine = np.median((unit(fast.tokens) * tokens).sum(-1))
    print(
        f"\n{kind}: {len(pictures)} pictures, median {np.median(cosines):.4f}, "
        f"lowest {cosines.min():.4f}, median token {token_cosine:.4f}"
    )
    assert np.median(cosines) >= 0.99
    assert cosines.min() >= 0.97
    assert token_cosine >= 0.97


def test_texts_match(reference):
    # The hub's settings name Gemma's tokenizer. This class adds the lower-casing of training.
    tokenizer = transformers.Siglip2Tokenizer.from_pretrained(REPOSITORY, revision=REVISION)
    ids = tokenizer(TEXTS, padding="max_length", max_length=64, truncation=True)["input_ids"]
    encoder = TextEncoder(prepare())
    assert [encoder.tokenise(text) for text in TEXTS] == ids

    with torch.no_grad():
        expected = unit(reference.text_model(torch.tensor(ids)).pooler_output.numpy())
    cosines = (encoder.encode(TEXTS) * expected).sum(-1)
    print(f"\ntexts: lowest {cosines.min():.6f}")
    assert cosines.min() > 0.9999
    assert encoder.logit_scale == pytest.approx(reference.logit_scale.exp().item())
    assert encoder.logit_bias == pytest.approx(reference.logit_bias.item())

"""The official Whisper models that can be asked for by name."""

from detectors.model_files.hub import Release

DEFAULT = "small"
WEIGHTS, VOCABULARY = "model.safetensors", "tokenizer.json"
SHAPE, DECODING = "config.json", "generation_config.json"
FILES = (WEIGHTS, VOCABULARY, SHAPE, DECODING)

_FIRST_VOCABULARY = "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"


def _release(name: str, gigabytes: float, revision: str, *digests: str) -> tuple[str, Release]:
    sha256 = dict(zip(FILES, digests, strict=True))
    return name, Release("speech model", f"openai/whisper-{name}", revision, sha256, gigabytes)


RELEASES = dict(
    [
        _release(
            "tiny",
            0.2,
            "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
            "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
            _FIRST_VOCABULARY,
            "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98",
            "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512",
        ),
        _release(
            "base",
            0.3,
            "e37978b90ca9030d5170a5c07aadb050351a65bb",
            "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
            _FIRST_VOCABULARY,
            "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1",
            "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4",
        ),
        _release(
            "small",
            1.0,
            "973afd24965f72e36ca33b3055d56a652f456b4d",
            "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
            _FIRST_VOCABULARY,
            "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4",
            "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53",
        ),
        _release(
            "large-v3-turbo",
            1.7,
            "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
            "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1",
            "297b13372ac43916285644fb9687add3cc62ee2a1adb60da3dc25cc94c1871fd",
            "c5b526b3e3cd64cd8940dabb45e8ba726629e22d8ed389c29b552f9140daf04a",
            "cce11bfe3aaa6ae9e072ea2637caaec8795e68d9b67e655a5af16ee509681a4c",
        ),
    ]
)

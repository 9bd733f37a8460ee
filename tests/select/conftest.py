from pathlib import Path

import pytest

SAMPLE = Path(__file__).parents[2] / "data" / "sample"


@pytest.fixture(scope="session")
def sample():
    """The sample's raw lines: `sample["train"]` is the Italian side and the English side."""
    return {
        stem: [(SAMPLE / f"{stem}.{lang}").read_text().splitlines() for lang in ("it", "en")]
        for stem in ("train", "dev", "test")
    }

import numpy as np
import pytest

from pear_blossom_perception.detection.photos import write_photo


@pytest.fixture
def folder(tmp_path):
    """Makes files from a mapping of names to text or bytes. None is a 200x100 photo of noise."""
    rng = np.random.default_rng(0)

    def make(files):
        for name, content in files.items():
            (path := tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                write_photo(path, rng.integers(256, size=(100, 200, 3), dtype=np.uint8))
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "set"

    return make

from dataclasses import replace

import pytest

from pear_blossom_perception.datasets.reading import read_labels
from pear_blossom_perception.datasets.split import split
from pear_blossom_perception.errors import InputError


@pytest.fixture
def photos(folder):
    def make(stems):
        labels = {f"{stem}.txt": "0 .5 .5 .1 .1" for stem in stems}
        files = {"classes.txt": "bud", **labels, **{f"{stem}.png": None for stem in stems}}
        return read_labels(folder(files))

    return make


def names(photos):
    return {photo.path.name.split(".")[0] for photo in photos}


def test_a_fifth_is_held_out_whatever_the_order(photos):
    ten = photos(range(10))
    training, validation = map(names, split(ten))
    assert (len(training), len(validation), len(training | validation)) == (8, 2, 10)
    assert names(split(ten[::-1])[1]) == validation


def test_augmented_copies_of_a_photo_stay_on_one_side(photos):
    training, validation = split(photos([f"{n}_jpg.rf.{m}" for n in range(5) for m in "abc"]))
    assert (len(training), len(validation)) == (12, 3)
    assert not names(training) & names(validation)


def test_validation_and_test_photos_are_never_learnt_from_even_as_copies(photos):
    a, b, c, d = photos("abcd")
    b.path.write_bytes(a.path.read_bytes())
    assert [*map(names, split([b, replace(c, part="test"), d], [a]))] == [{"d"}, {"a"}]
    assert [*map(names, split([replace(a, part="val"), b, d]))] == [{"d"}, {"a"}]
    with pytest.raises(InputError, match="every photo with flowers is a validation"):
        split([b], [a])

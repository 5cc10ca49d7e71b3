import pytest

from pear_blossom_perception.datasets.reading import read_labels
from pear_blossom_perception.datasets.tags import tagged
from pear_blossom_perception.errors import InputError

TABLE = "photo,stage,weather\ntree.png,early,sunny\nother.jpg,late,rainy\n"


@pytest.mark.parametrize(
    "content",
    [
        TABLE.encode(),
        TABLE.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        TABLE.replace(",", "\t").upper().encode("utf-16"),
        f"Block 4,,\n,,\n{TABLE}\n".replace("tree.png", "tree").encode(),
    ],
)
def test_a_table_as_spreadsheets_save_it_gives_the_same_tags(coco_file, content):
    (table := coco_file.with_name("tags.csv")).write_bytes(content)
    assert tagged(read_labels(coco_file), table)[0].tags == {"stage": "early", "weather": "sunny"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "header row"), ("a,b\nc,d", "header row"), (TABLE + "tree.png,late,", "two rows")],
)
def test_a_table_that_does_not_fit_is_refused(coco_file, text, cause):
    (table := coco_file.with_name("tags.csv")).write_text(text)
    with pytest.raises(InputError, match=f"tags.csv: .*{cause}"):
        tagged(read_labels(coco_file), table)

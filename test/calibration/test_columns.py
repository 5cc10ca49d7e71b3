import numpy as np
import pytest

from pear_blossom_perception.calibration.columns import read_columns
from pear_blossom_perception.errors import InputError

WANTED = {"rpm": "rpm", "speed": "speed", "before": "before"}
CLEAN = "rpm,speed (m/s),before\n200,1.5,1200\n300,0.5,90\n"


def read(tmp_path, content):
    (path := tmp_path / "t.csv").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    return read_columns(path, WANTED)[0]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "RPM;Speed [m/s];Before\r\n200;1,5;1.200\r\n300;0,5;90\r\n".encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        f"Block 4, April,\n,,\n{CLEAN}\n,,\nTotal,,1290\n",
        'row,Flowers before,Spindle speed (rpm),Ground speed km/h\nA,"1,200",200,5.4\nB,90,300,1.8',
        CLEAN.replace("300", "rpm,speed (m/s),before\n300"),
    ],
)
def test_a_table_as_spreadsheets_save_it_gives_the_same_numbers(tmp_path, content):
    np.testing.assert_allclose(read(tmp_path, content), [[200, 1.5, 1200], [300, 0.5, 90]])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no column for 'rpm'"),
        (CLEAN.replace(" (m/s)", ""), "'speed' needs its unit"),
        (CLEAN.replace("before", "before,buds before"), "more than one column for 'before'"),
        (CLEAN.replace("1.5", "1,5"), "line 2 has more cells"),
        (CLEAN.replace(",90", ","), "line 3: before is ''"),
        (CLEAN.replace("0.5", "-0.5"), "line 3: speed is '-0.5'"),
        (CLEAN.replace("200,", "200.000,"), "thousands or decimals"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)

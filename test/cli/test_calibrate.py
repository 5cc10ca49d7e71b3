from pathlib import Path

import numpy as np
import pytest
import yaml

from pear_blossom_perception.calibration.dose_curve import fit_dose_curve
from pear_blossom_perception.detection.photos import read_photo
from pear_blossom_perception.simulation.spindle import Spindle
from pear_blossom_perception.thinning.dose import removal_at, visibility_at
from pear_blossom_perception.thinning.settings import ControllerSettings

CONFIG = Path(__file__).parents[2] / "config/thinning.yaml"
TRIALS = Spindle().trials((0.5, 1, 2), np.random.default_rng(0))


@pytest.fixture
def calibrate(cli, tmp_path):
    """Gives the controller's settings, or the error."""

    def run(trials=None, counts=None, *options):
        if trials is not None:
            np.savetxt(tmp_path / "t.csv", trials, "%g", ",", header="rpm,speed m/s,before,after")
            options += (tmp_path / "t.csv",)
        if counts is not None:
            np.savetxt(tmp_path / "c.csv", counts, "%g", ",", header="camera,hand,length m")
            options += ("--hand-counts", tmp_path / "c.csv")
        status, _, errors = cli("calibrate", *options, "--out", out := tmp_path / "fit.yaml")
        if status:
            return errors
        sections = yaml.safe_load(out.read_text())
        return ControllerSettings.parse(sections["/**/spindle_controller"]["ros__parameters"])

    return run


def test_the_fit_follows_a_law_of_another_form_and_joins_the_growers_file(calibrate, tmp_path):
    settings = calibrate(TRIALS, None, "--config", CONFIG)
    rpm = np.linspace(130, 370, 9)
    for speed in (0.5, 1.4, 2):
        assert removal_at(rpm, speed, settings) == pytest.approx(
            Spindle().removal(rpm, speed), abs=0.06
        )
    assert (settings.working_rpm, settings.tried_max_speed_m_s) == ((150, 370), 2)
    assert settings.missing_to_arm == ["target_flowers_per_metre", "camera_lead_m"]
    assert "/**/detector" in (tmp_path / "fit.yaml").read_text()
    assert read_photo(tmp_path / "fit.png").std() > 0
    assert "exists" in calibrate(TRIALS)


def test_the_confidence_interval_holds_the_truth_as_often_as_it_says(tmp_path):
    truth, rng, held = ControllerSettings(), np.random.default_rng(0), []
    rpm, speed = np.tile([150, 220, 300], 4), np.repeat([1.0, 2.0], 6)
    shares = np.array([removal_at(*run, truth) for run in zip(rpm, speed, strict=True)])
    for _ in range(150):
        table = np.column_stack([rpm, speed, [400] * 12, 400 * rng.normal(1 - shares, 0.03)])
        np.savetxt(
            tmp_path / "t.csv", table.round(), "%g", ",", header="rpm,speed m/s,before,after"
        )
        _, low, high = fit_dose_curve(tmp_path / "t.csv").removal(np.array([260]), 1.5)
        held.append(low < removal_at(260, 1.5, truth) < high)
    assert 0.9 < np.mean(held) < 0.99


def test_trials_at_one_speed_serve_for_that_speed(calibrate):
    settings = calibrate(TRIALS[10:20])
    assert settings.tried_min_speed_m_s == settings.tried_max_speed_m_s == 1


def changed(column, values):
    table = TRIALS.copy()
    table[:, column] = values
    return table


@pytest.mark.parametrize(
    ("trials", "cause"),
    [
        (TRIALS[:4], "needs 5 runs"),
        (TRIALS[:0], "needs 5 runs"),
        (changed(0, 240), "three or more rpm"),
        (changed(0, 500 - TRIALS[:, 0]), "does not clearly rise"),
        (changed(3, TRIALS[:, 2]), "does not clearly rise"),
        (changed(1, TRIALS[:, 0] / 200), "changed together"),
        (TRIALS[:, [0, 1, 3, 2]], "more flowers after"),
        (changed(3, (TRIALS[:, 3] * np.resize([1, 0.5], 30)).round())[::3], "scatter too much"),
    ],
)
def test_data_that_cannot_support_a_fit_is_refused(calibrate, tmp_path, trials, cause):
    assert cause in calibrate(trials)
    assert not list(tmp_path.glob("fit.*"))


@pytest.mark.parametrize("crowding", [0, 0.0006])
def test_visibility_falls_with_load_only_where_the_counts_show_it(calibrate, crowding):
    counted = np.linspace(80, 360, 8)
    truth = 0.8 - crowding * counted
    hand = (2 * counted / truth * np.resize([1.02, 0.98, 0.98, 1.02], 8)).round()
    settings = calibrate(None, np.column_stack([2 * counted, hand, [2] * 8]))
    assert visibility_at(counted, settings) == pytest.approx(truth, abs=0.015)
    assert bool(settings.crowded_count_per_metre) == bool(crowding)


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ([[70, 100, 1]] * 2, "needs 3 stretches"),
        ([[150, 100, 1]] * 3, "swapped"),
        ([[40, 100, 1], [90, 100, 1], [65, 100, 1]], "scatter too much"),
    ],
)
def test_hand_counts_that_cannot_support_a_fit_are_refused(calibrate, counts, cause):
    assert cause in calibrate(None, counts)

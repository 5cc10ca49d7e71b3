import subprocess


def doctor(*options):
    done = subprocess.run(["pear-blossom", "doctor", *options], capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    assert done.stdout.count("FAIL ") <= done.stdout.count("remedy: ")
    return done.returncode, done.stdout


def test_it_passes_a_sound_robot_and_names_what_is_then_broken(robot, vehicle):
    vehicle.start_thinning()
    status, said = doctor("--namespace", robot.namespace, "--seconds", "2")
    assert status == 0, said
    for words in ("gives its known answer", "can be armed: yes", "Hz, reliable", "Hz, best effort"):
        assert words in said

    vehicle.filming, vehicle.odom_delay_s = False, 7
    robot.processes["spindle_drive"].terminate()
    robot.processes["spindle_drive"].wait()
    status, said = doctor("--namespace", robot.namespace, "--seconds", "2")
    failures = "".join(line for line in said.splitlines() if line.startswith("FAIL"))
    assert status == 1
    for words in (
        "image_raw: its publisher is silent",
        "odom: stamped +7.0",
        "spindle_drive: not running",
        "can be armed: odom is stale",
    ):
        assert words in failures


def test_a_bad_model_fails_and_no_robot_is_only_a_warning(tmp_path):
    status, said = doctor()
    assert (status, "none of its nodes is running" in said) == (0, True)
    status, said = doctor("--model", tmp_path / "gone.onnx")
    assert (status, "FAIL  model" in said) == (1, True)

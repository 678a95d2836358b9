from hanoi_robot.cli.check_display import progress


def test_without_a_terminal_each_step_is_one_line(capsys):
    with progress() as on_step:
        for step in ("Trying", "Trying", "Planning", "Trying"):
            on_step(step)
    assert capsys.readouterr() == ("", "Trying...\nPlanning...\nTrying...\n")


def test_at_a_terminal_the_step_is_beside_a_spinner(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with progress() as on_step:
        on_step("Trying")
    shown = capsys.readouterr()
    assert (shown.out, "Trying" in shown.err, "Trying..." in shown.err) == ("", True, False)

"""`--open`, with which the README's first command shows the arm."""

import os

import pytest

RUN = ("run", "--disks", 1, "--fast")


@pytest.fixture
def browser(mocker, monkeypatch):
    """A browser on a Linux computer that has no screen until a test gives it one."""
    monkeypatch.setattr("hanoi_robot.cli.browser.sys", mocker.Mock(platform="linux"))
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"):
        monkeypatch.delenv(name, raising=False)
    return mocker.patch("webbrowser.open", return_value=True)


@pytest.mark.parametrize("screen", ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER"])
def test_the_finished_replay_is_opened(cli, browser, tmp_path, monkeypatch, screen):
    monkeypatch.setenv(screen, "any")
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "my run #1.html"
    browser.side_effect = lambda _: file.stat().st_size > 10_000
    status, _, said = cli(*RUN, "--replay", file.name, "--open")
    assert status == 0
    browser.assert_called_once_with(f"{tmp_path.as_uri()}/my%20run%20%231.html")
    assert f"opening in your browser. If it does not appear, open {file}" in said


def test_without_a_screen_it_says_what_to_open(cli, browser, tmp_path):
    status, _, said = cli(*RUN, "--replay", tmp_path / "run.html", "--open")
    assert status == 0
    assert said.endswith(f"in a browser, on any computer:\n    {tmp_path / 'run.html'}\n")
    browser.assert_not_called()


def test_a_screen_without_a_browser_is_told_the_same(cli, browser, tmp_path, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":0")
    browser.return_value = False
    assert "on any computer" in cli(*RUN, "--replay", tmp_path / "run.html", "--open").err


def test_a_failed_run_and_its_resumption_are_shown_too(cli, browser, tmp_path, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":0")
    shown = ("--fast", "--replay", tmp_path / "run.html", "--open")
    assert cli("run", "--disks", 2, "--true-drift", "base=4", *shown).status == 1
    assert cli("resume", "--start", "B:2,1", *shown).status == 0
    assert browser.call_count == 2


def test_nothing_opens_unasked(cli, browser, tmp_path, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":0")
    assert cli(*RUN, "--replay", tmp_path / "run.html").status == 0
    browser.assert_not_called()


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs a file that is always full")
def test_a_replay_that_could_not_be_written_is_not_opened(cli, browser, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":0")
    status, _, said = cli(*RUN, "--replay", "/dev/full", "--open")
    assert (status, "cannot be written" in said) == (1, True)
    browser.assert_not_called()


def test_open_needs_a_replay(cli, browser):
    status, printed, said = cli(*RUN, "--open")
    assert (status, printed) == (2, "")
    assert "--replay run.html --open" in said

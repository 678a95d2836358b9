"""The manual's commands. Every one must parse, and those that need no hardware are run."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer.main

from hanoi_robot.cli.app import build_app

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
NEEDS_MORE = re.compile(
    r"--backend (?!sim|physics)|my-arm|rehearsal|exhibit(?!.*--write-unit)|setup|teach|flash"
)
"""A device, a browser, or a file of the reader's own."""
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def words_of(line):
    return shlex.split(line.removeprefix("$ "), comments=True)[1:]


@every_page
def test_every_command_and_flag_exists(page):
    root = typer.main.get_command(build_app())
    for line in re.findall(r"hanoi-robot [a-z][^`|\n#]*", page.read_text("utf-8")):
        command, words = root, re.findall(r"[\w-]+", line)[1:]
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {flag for option in command.params for flag in option.opts}
        assert {word for word in words if word.startswith("--")} <= known, line


@every_page
def test_the_examples_run_and_print_what_the_page_shows(page, cli, tmp_path, monkeypatch, mocker):
    mocker.patch("webbrowser.open")
    shutil.copytree(CHECKOUT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for kind, block in re.findall(r"```(sh|console)\n(.*?)```", page.read_text("utf-8"), re.S):
        if kind == "console":
            line, _, shown = block.partition("\n")
            result = cli(*words_of(line))
            assert result.err + result.out == shown
            continue
        for line in block.splitlines():
            if line.startswith("hanoi-robot") and not NEEDS_MORE.search(line.partition("#")[0]):
                words = words_of(line)
                result = cli(*words, *["--fast"] * (words[0] == "run"))
                assert result.status == 0, result.err


def test_the_mishap_that_the_readme_promises_happens(cli):
    line = re.search(r"hanoi-robot run .*--mishaps.*", PAGES[0].read_text("utf-8"))[0]
    assert "The disks have been moved" in cli(*words_of(line), "--fast").err


@pytest.mark.parametrize("page", [*PAGES, CHECKOUT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_every_picture_is_shown():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    pictures = sorted(path.name for path in (CHECKOUT / "docs" / "images").iterdir())
    assert [name for name in pictures if f"images/{name})" not in manual] == []

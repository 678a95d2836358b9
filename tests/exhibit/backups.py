"""What the tests of backups share."""

import shlex
from pathlib import Path
from zipfile import ZipFile

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "backup-1" / "backup.zip"


def members_of(archive):
    with ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def zipped(path, members):
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def advised(text):
    """Return the words of each command that a message gives, as a shell would read them."""
    lines = (line for line in text.splitlines() if line.startswith("    hanoi-robot "))
    return [shlex.split(line)[1:] for line in lines]

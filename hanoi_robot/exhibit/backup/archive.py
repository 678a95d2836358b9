"""A backup as a zip file, with a manifest that gives its version and each member's checksum.

An archive that somebody has unpacked and zipped again reads the same: it may have a folder around
it, and the hidden files of macOS and Windows.
"""

import hashlib
import io
import lzma
import stat
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Annotated, Literal
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from hanoi_robot.errors import InputError
from hanoi_robot.exhibit.backup.contents import ARM_NAME, RIG_MEMBER, Backup, arm_of, check_for
from hanoi_robot.rig import Rig
from hanoi_robot.rig.loading import parse_rig

MANIFEST = "backup.json"
VERSION = 1
MAX_MEGABYTES = 64
"""Unpacked. One arm with a camera and a drift record takes well under 1."""
_MAX_BYTES = MAX_MEGABYTES * 1_000_000
_ZIP_ERRORS = (BadZipFile, EOFError, OSError, ValueError, RuntimeError, zlib.error, lzma.LZMAError)
"""What `zipfile` raises for damaged data, an unknown compression or a password."""
_ENCRYPTED_FLAG = 0x1
_LITTER = {"__MACOSX", ".DS_Store", ".directory", "Thumbs.db", "desktop.ini"}
_ANOTHER = "Copy it again, or use another backup."


class _ManifestHeader(BaseModel):
    """The keys that a manifest of any version has."""

    format: Literal["hanoi-robot backup"]
    version: int


class _Manifest(_ManifestHeader, extra="forbid"):
    """The content of `backup.json`."""

    version: Literal[1]
    made: AwareDatetime
    disks: dict[Annotated[str, Field(pattern=f"^{ARM_NAME}$")], Annotated[int, Field(ge=1)]]
    sha256: dict[str, str]
    """The checksum of every other member, by its name."""


class BadArchiveError(InputError):
    """A file is no backup that can be restored."""

    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(f"Nothing was changed: {path} {problem}")


class _UnusableError(Exception):
    """What is wrong with an archive and what to do, in words that follow the file's name."""


def pack(backup: Backup) -> bytes:
    """Return a backup as the bytes of a zip file. Raise InputError if it is too large."""
    manifest = _Manifest(
        format="hanoi-robot backup",
        version=1,
        made=backup.made,
        disks=dict(backup.disks),
        sha256={member: _checksum(content) for member, content in backup.files.items()},
    )
    members = {MANIFEST: manifest.model_dump_json(indent=2).encode() + b"\n", **backup.files}
    if sum(map(len, members.values())) > _MAX_BYTES:
        largest = max(members, key=lambda member: len(members[member]))
        raise InputError(
            f"No backup was made, since it would be over {MAX_MEGABYTES} MB. Its largest file is "
            f"{largest}. Move that out of the state folder."
        )
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for member, content in members.items():
            entry = ZipInfo(member)
            with suppress(ValueError):  # A zip has no date before 1980, and a Pi may have no clock.
                entry = ZipInfo(member, backup.made.timetuple()[:6])
            entry.external_attr = (stat.S_IFREG | 0o600) << 16
            archive.writestr(entry, content, ZIP_DEFLATED)
    return packed.getvalue()


def unpack(path: Path) -> Backup:
    """Return the backup in a zip file, once every member is known to be whole and in its place.

    Raise BadArchiveError otherwise. Nothing is written.
    """
    if path.is_dir():
        raise BadArchiveError(path, "is a folder. If it is an unpacked backup, zip it again.")
    try:
        with path.open("rb") as file:
            members = _read_members(file)
        manifest = _read_manifest(members.pop(MANIFEST))
        _require_as_listed(members, manifest)
        rig = _read_rig(members[RIG_MEMBER])
    except OSError as error:
        problem = f"cannot be read: {error.strerror}. Name a backup that you can read."
        raise BadArchiveError(path, problem) from None
    except _UnusableError as error:
        raise BadArchiveError(path, str(error)) from None
    return Backup(rig, manifest.made, members, manifest.disks)


def _read_members(file: IO[bytes]) -> dict[str, bytes]:
    """Return the content of each file in a zip, by its name from the manifest's folder."""
    try:
        with ZipFile(file) as archive:
            entries = _entries(archive)
            if any(entry.flag_bits & _ENCRYPTED_FLAG for entry in entries.values()):
                raise _UnusableError("has a password. Unpack it, and zip it again without one.")
            if sum(entry.file_size for entry in entries.values()) > _MAX_BYTES:
                raise _UnusableError(f"unpacks to over {MAX_MEGABYTES} MB, which no backup does.")
            return {name: archive.read(entry) for name, entry in entries.items()}
    except _ZIP_ERRORS:
        raise _UnusableError(f"is cut off or damaged, or is no zip file. {_ANOTHER}") from None


def _entries(archive: ZipFile) -> dict[str, ZipInfo]:
    """Return the entries for a zip's files, by their names from the manifest's folder.

    A file outside that folder keeps its whole name, after `../`, which no manifest can list.
    """
    named = [(entry.filename.replace("\\", "/"), entry) for entry in archive.infolist()]
    files = [(name, entry) for name, entry in named if not _is_folder_or_litter(name)]
    manifests = {name for name, _ in files if name.rpartition("/")[2] == MANIFEST}
    if not manifests:
        raise _UnusableError(
            f"is not a backup, since it has no {MANIFEST}. Name one that `hanoi-robot backup` or "
            "the staff's page made."
        )
    folder = min(manifests, key=len).removesuffix(MANIFEST)
    entries = {}
    for name, entry in files:
        member = name.removeprefix(folder) if name.startswith(folder) else f"../{name}"
        if member in entries:
            raise _UnusableError(f"holds {member!r} twice. Unpack it, and zip it again.")
        entries[member] = entry
    return entries


def _is_folder_or_litter(name: str) -> bool:
    """Return whether a zip's entry is a folder, or a file that a desktop adds by itself."""
    parts = name.split("/")
    return name.endswith("/") or parts[-1].startswith("._") or not _LITTER.isdisjoint(parts)


def _read_manifest(content: bytes) -> _Manifest:
    """Return the manifest that these bytes hold, if it is of a version that can be read."""
    try:
        if _ManifestHeader.model_validate_json(content).version > VERSION:
            raise _UnusableError("is from a newer release. Upgrade hanoi-robot.")
        return _Manifest.model_validate_json(content)
    except ValidationError:
        raise _UnusableError(
            f"has a {MANIFEST} that is damaged, or is another program's. {_ANOTHER}"
        ) from None


def _require_as_listed(members: Mapping[str, bytes], manifest: _Manifest) -> None:
    """Require exactly the files that the manifest lists, unchanged, and each of a known kind."""
    listed = manifest.sha256
    if added := members.keys() - listed.keys():
        raise _UnusableError(f"holds {min(added)!r}, which is no part of the backup. Take it out.")
    if missing := {RIG_MEMBER, *listed} - members.keys():
        raise _UnusableError(f"lacks {min(missing)!r}. {_ANOTHER}")
    for member, content in members.items():
        if check_for(member) is None or arm_of(member) not in (None, *manifest.disks):
            raise _UnusableError(
                f"holds {member!r}, which this release has no place for. If a newer one made the "
                "backup, upgrade hanoi-robot."
            )
        if _checksum(content) != listed[member]:
            raise _UnusableError(
                f"has a {member} that was changed after the backup was made. Restore the backup as "
                "it was made, and edit the file afterwards."
            )


def _read_rig(content: bytes) -> Rig:
    """Return the rig that a backup's rig file describes."""
    try:
        return parse_rig(content.decode(), RIG_MEMBER, feasible=False)
    except (InputError, UnicodeError) as error:
        raise _UnusableError(f"has a rig file that cannot be used. {error}") from None


def _checksum(content: bytes) -> str:
    """Return the SHA-256 of a member, in hexadecimal."""
    return hashlib.sha256(content).hexdigest()

"""Backups of a rig file and all that was taught and set for its arms. See docs/upkeep.md.

`contents` says which files belong in a backup, and where each lies in the state folder.
`collecting` gathers them, `archive` zips and unzips them, and `restoring` puts them in place.
"""

"""A rig's puzzle as things to make: STL files, and a PDF with a template and cut patterns.

`kit` is the way in. It needs the `parts` extra, so import it only after `extras.PARTS.require()`.
"""

"""From a ruler to a rig file's text: a kit's lengths, and a bought puzzle's.

Nothing here prompts. `init` and the set-up page both present it.
"""

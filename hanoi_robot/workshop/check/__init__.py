"""Whether an arm can solve a puzzle, and how reliably. `report.check_rig` is the way in."""

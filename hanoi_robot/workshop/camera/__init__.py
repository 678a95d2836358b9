"""Teaching a camera on a local web page, and choosing which camera a `camera` command means."""

"""The steps of `setup`. Each has `is_done(bench)`, and `run(bench)`, which returns once it is."""

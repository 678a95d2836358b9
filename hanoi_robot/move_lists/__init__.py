"""Reads the move lists that people's programs print, from `text` to `tokens` to a `listing`."""

"""Three ways for a Raspberry Pi to make servo pulses. Each is a `PulseOutput` for the player."""

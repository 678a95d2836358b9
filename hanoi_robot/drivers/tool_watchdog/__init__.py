"""Keeps a tool's time limit when the program that drives it is killed, or ends on a fault.

Our firmware does that itself. A Pi's outputs and bus servos do not, so their host starts a small
process that outlives it. `host` is the host's end, `process` is the watchdog, and `record` is the
file through which a later host takes over, and from which `status` and `doctor` report.
"""

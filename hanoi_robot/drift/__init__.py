"""Measures how far an arm has drifted, from where a camera sees the dots on its hand.

The arm shows a few poses, called *stops*. A *record* says where the dots appeared at each just
after calibration, and a *check* compares them with where they appear now.

    effects    what a drift does to a pose, and to the hand at the pegs
    bound      the most drift that is corrected, and how clear an arm stays within it
    stops      chooses the stops for a rig and a camera, among those in `sight`
    legs       the frames that lead to a stop, and home
    record     what is known of the arm as it was; `recording` makes that, and `store` keeps it
    model      predicts a check's pictures from all that may have moved
    diagnosis  finds what did move, by weighing `explanations`
    report     says so in words, and `picture` draws it
    landings   watches where the disks land, for a sign of drift between checks

`control.drift_check` has the procedure that moves the arm.
"""

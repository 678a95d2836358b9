"""Measures how far an arm has drifted, from where a camera sees the dots on its hand.

The arm shows a few poses, called *stops*. A *record* says where the dots appeared at each just
after calibration, and a *check* compares them with where they appear now.

    effects       what a drift does to a pose, and to the hand at the pegs
    bound         the most drift that is corrected, and how clear an arm stays within it
    sight         whether the camera would see the dots in a pose
    candidates    the poses that could be stops; `stops` chooses among them
    legs          the frames that lead to a stop, and home
    record        what is known of the arm as it was; `recording` makes that, and `store` keeps it
    model         predicts a check's measurements from all that may have moved
    explanations  weighs what may have moved; `diagnosis` goes from pictures to the answer
    report        says that in words, and `picture` draws it
    landings      watches where the disks land, for a sign of drift between checks

`control.drift_check` has the procedure that moves the arm.
"""

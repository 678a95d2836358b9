"""`hanoi-robot setup`: from a box of servos to a solved tower, on the workshop's page.

journey   the order of the steps, and where to go on from
bench     what every step works with
progress  what the owner has entered and done so far, and its file
steps     a file for each step
"""

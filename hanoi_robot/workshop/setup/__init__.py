"""`hanoi-robot setup`: from a box of servos to a solved tower, on the workshop's page.

journey   the order of the steps, and where to go on from
bench     what every step works with
progress  what the owner has entered and done so far, and its file
steps     a file for each step

The first three steps also use:

answers        what the owner has typed and chosen, and the design
forms          a screen of lengths to type
long_work      progress, and Cancel, for a search or an upload
rig_pictures   a kit, its lengths and its layout, as the browser draws them
layout_screen  the design and its parts
boards         what can drive the servos, and how each is wired
connection     `doctor` and `flash`
rig_file       writing the rig file, and telling a person's own from it
"""

"""Finds where the disks are in a camera's picture.

teaching        makes a reader from marks on the pegs and pictures of known arrangements
mark_faults     explains a teaching that failed because of its marks
picture_folder  loads those marks and pictures from a folder
camera_file     stores what was taught
reader          turns one picture into an `observation`, which `overlay` draws
viewpoint_fit   finds where the camera stands, from the marks
puzzle_view     says where each disk may appear in the picture
alignment       follows a camera that was bumped, and `mirroring` detects a flipped picture
colours         says which disk a pixel belongs to
rims            measures a disk's outline, and checks its size against its colour
dots            finds the two dots on the hand, to measure drift
landmarks       finds the puzzle's edges exactly, and `table_grain` the table, to take a bump out
masks           has small operations on images and masks
guides          holds all that differs between pegs, nesting cones and bare plinths

Only `observation` and `camera_file` can be imported without OpenCV.
"""

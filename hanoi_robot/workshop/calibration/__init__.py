"""The calibration wizard. It never prints: it asks an operator. docs/calibration.md has the method.

wizard              the order of the stages, the trial, and leaving the arm safe
methods             how servos and marks are measured: by jogging, or by hand
mark_stage          takes each mark, refits, and asks again for a mark that disagrees
marks               where the marks are, and how the disks are laid out for them
questions           a question as data, and the `Operator` who answers it
goals               what a question is about, so that a simulated arm can be judged against it
close_ups           the close views in which a person judges a goal
page_operator       the operator at the workshop's page, with `question_screen`
on_page             one sitting on that page, from taking the arm to leaving it
stored_calibration  whether an arm is calibrated, and on which rig
simulated_operator  the operator for `--auto`, and the hints in a rehearsal
phrases             the wording that stages share
report              the table of results
notebook            what has been taught so far, saved after every answer
stored_drift        the drift correction that kept marks need, and the record that a new fit ends
mover               slow motion on an arm that is still little known
run_up              where to back off to, so that a mark is reached from a known side
speed_rounds        finds how fast the arm can go, with `speed_moves`, `speed_camera`, `speed_note`
hand_over           has a person take an arm that cannot lay itself down
direct_drive        sends the wizard's raw commands to the controller
"""

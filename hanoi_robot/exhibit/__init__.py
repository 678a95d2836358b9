"""A show that runs all day, its HTTP API and its page. docs/exhibit.md describes it.

`Show` decides what the arm does, tick by tick, and `VisitorControls` and `StaffControls` act on it.
`ShowRunner` runs it in real time for the routes in `api`. While `ShowLauncher` cannot start it,
`Standby` answers those routes in its place.

The show:

    show              the state machine; `show_runner` runs it, and `launcher` starts it
    unattended_start  the start-up procedure, with nobody present
    show_arm          wakes the arm, feeds it moves and parks it; `camera_arm` looks as well
    arm_policies      what differs between a real arm and a simulated one
    hands             a person's hands at the table, or a finger in their place
    turn              one visitor's game; `stacking_turn` is the supervised mode
    visitor_controls  what visitors can do
    opening_hours     when it is open

For staff:

    staff_controls    what they can do, once `pin` has let them in
    settings          what they have set; `logo` and `languages` are the museum's own files
    statistics        each day's turns, moves and faults
    drift_errand      a drift check that they ask for; `drift_reporter` describes the drift
    reteaching        a peg or a servo that they teach again, while `teaching_standby` stands in
    health_monitor    watches the show while they are away
    notifier          delivers alerts: `alert_schedule` says when, and `alert_senders` how
    backup            makes and restores backups

Serving it:

    api               the routes, which act on a `service`: a running show, or the `standby`
    schemas           the responses, which `status_reports` fills in
    show_lock         tells other processes that an exhibit is running
    systemd_unit      makes the unit, and `systemd_watchdog` tells systemd that the show is alive
    periodic          runs a task at intervals, on a thread of its own
    page/             the browser's side
"""

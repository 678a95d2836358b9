"""A show that runs all day, its HTTP API and its page. docs/exhibit.md describes it.

`Show` decides what the arm does, tick by tick, and `VisitorControls` and `StaffControls` act on it.
`ShowRunner` runs it in real time for the routes in `api`. While `ShowLauncher` cannot start it,
`Standby` answers those routes in its place.
"""

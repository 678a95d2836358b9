"""Step 6: `check`, the empty hand over each peg, and a first slow solve."""

from dataclasses import replace

from hanoi_robot.backends import TWIN
from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.backends.usual_speed import usual_speed
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble, correct_journal
from hanoi_robot.control.cameras import NONE
from hanoi_robot.control.progress import RunProgress
from hanoi_robot.errors import HanoiError
from hanoi_robot.planner import Arrangement, count_moves, default_goal
from hanoi_robot.rig.footprints import unbuildable
from hanoi_robot.rig.kinematics import spot_of
from hanoi_robot.workshop.calibration.close_ups import mark_close_ups
from hanoi_robot.workshop.calibration.marks import spot_on_axis
from hanoi_robot.workshop.check import rehearsal
from hanoi_robot.workshop.check.reliability import Trials
from hanoi_robot.workshop.check.report import CheckReport, check_rig, checked_speed
from hanoi_robot.workshop.check.summary import report_rows
from hanoi_robot.workshop.command_line import command_line
from hanoi_robot.workshop.page.advice import in_page_words
from hanoi_robot.workshop.page.arm import OWNER, PageArm
from hanoi_robot.workshop.page.page import StepChosen
from hanoi_robot.workshop.page.pictures import YOUR_ARM, arm_column, view_at_rest
from hanoi_robot.workshop.page.screen import Button, Json, Screen
from hanoi_robot.workshop.setup.bench import Bench
from hanoi_robot.workshop.setup.long_work import show_progress
from hanoi_robot.workshop.tools import workshop_tool

FIRST_SPEED = 0.4
"""The first solve is at most this share of full speed, so that a person can follow it."""
_MISSED = (
    "If it missed at one peg, go back to calibration and teach that peg again. If a disk slipped, "
    "put rubber on the pads, and teach the gripper again."
)


def is_done(bench: Bench) -> bool:
    """Return whether the arm has solved its tower since it was last calibrated."""
    return bench.progress.current.has_solved


def run(bench: Bench) -> None:
    """Check the arm and have it solve, and then show the last screen. Return to end `setup`.

    Raise StepChosen if the owner goes back to calibration.
    """
    arm = bench.arm()
    tower = Arrangement.tower(arm.rig.disks.count, arm.rig.pegs.names[0], arm.rig.pegs.names)
    if not is_done(bench):
        hovers = _hover(bench, arm, tower, _check(bench, arm))
        _solve(bench, arm, tower, _centred_screen(hovers))
    farewell = _farewell(bench, arm, default_goal(tower))
    buttons = {"finish": Button("Finish", "main"), "again": Button("Solve again")}
    while bench.page.ask(replace(farewell, buttons=buttons)) == "again":
        _solve(bench, arm, tower, _stacking_screen(arm, tower, ""))
    bench.page.end_with(farewell)


def _ask_to_go_on(bench: Bench, screen: Screen) -> None:
    """Show a screen that also leads back to calibration, and raise StepChosen if that is chosen."""
    buttons = dict(screen.buttons)
    buttons.setdefault("back", Button("Back to calibration"))
    if bench.page.ask(replace(screen, buttons=buttons)) == "back":
        raise StepChosen("calibration")


# The check.


def _check(bench: Bench, arm: ArmChoice) -> CheckReport:
    """Judge the calibrated arm on simulated ones, as `hanoi-robot check` does."""
    text = "The puzzle is being solved on simulated arms that are like yours. Nothing moves."
    tell = show_progress(bench.page, Screen("Checking…", text))
    with assemble(replace(arm, backend=TWIN, port=None), journal="never") as model:
        return check_rig(model.rig, checked_speed(arm), Trials(), tell, unbuildable(arm.rig))


def _hover(bench: Bench, arm: ArmChoice, tower: Arrangement, report: CheckReport) -> list[Json]:
    """Show what the check found, hover the empty hand over each peg, and return a view of each."""
    view = {**view_at_rest(arm.rig, tower), "rows": list(report_rows(report))}
    if report.solves is None:
        text = "Measure the lengths in step 1 again, or teach the peg that is named below."
        _ask_to_go_on(
            bench, Screen("This arm cannot solve its puzzle", text, view="arm", data=view)
        )
    screen = Screen(
        "Simulated arms like yours solve it" if report.passed else "This arm may miss now and then",
        f"{_stack(tower)} Its empty hand will hover over each peg: see whether it is centred.",
        {"hover": Button("Hover over the pegs", "main")},
        view="arm",
        data=view,
    )
    while True:
        _ask_to_go_on(bench, screen)
        try:
            with bench.driving(arm, NONE, rehearsal.SPEED) as driven:
                driven.call(ask.Correct(tower, OWNER))
                rehearsal.plan_hovers(driven.machine)  # So that no path is refused with power on.
                _show_at_work(driven, "Over each peg", "Is the hand centred on each? Keep clear.")
                views = []
                with driven.energised():
                    jobs = rehearsal.plan_hovers(driven.machine)
                    for peg, job in zip(tower.pegs, jobs, strict=True):
                        driven.call(job)
                        views.append(_view_over(driven, peg))
            return views
        except HanoiError as error:
            screen = replace(screen, problem=in_page_words(str(error)))


def _view_over(driven: PageArm, peg: str) -> Json:
    """Return a picture of the hand over a peg: as it should be or, in a rehearsal, as it is."""
    rig = driven.machine.drawn_rig
    scene = driven.machine.controller.scene
    foot = spot_of(rig, scene.pose).moved(up_mm=-rig.gripper.below_mm)
    on_axis = spot_on_axis(rig, peg, 0.0)._replace(height_mm=foot.height_mm)
    close_ups = mark_close_ups(rig, scene.pose, on_axis, foot, workshop_tool(rig).seen_from[:1], {})
    heading = f"As it was over {peg}" if driven.page.is_rehearsal else f"Centred over {peg}"
    return arm_column(heading, rig, scene.pose, scene.disks, close_ups)


# The solve.


def _solve(bench: Bench, arm: ArmChoice, tower: Arrangement, screen: Screen) -> None:
    """Once `screen` is answered, have the tower solved slowly, until the owner has seen it done."""
    goal = default_goal(tower)
    while True:
        _ask_to_go_on(bench, screen)
        try:
            verdict = _solve_once(bench, arm, tower, goal)
        except HanoiError as error:
            screen = _stacking_screen(arm, tower, in_page_words(str(error)))
            continue
        if bench.page.ask(verdict) == "yes":
            bench.progress.note(has_solved=True)
            return
        correct_journal(arm.folder, arm.rig, OWNER, decide=lambda _: None)
        screen = _stacking_screen(arm, tower, _MISSED)


def _solve_once(bench: Bench, arm: ArmChoice, tower: Arrangement, goal: Arrangement) -> Screen:
    """Take the tower to the goal, put the arm away, and return the screen that asks how it went.

    Raise HanoiError if the arm stops.
    """
    camera = NONE if bench.progress.current.without_camera else None
    with bench.driving(arm, camera, min(FIRST_SPEED, usual_speed(arm).share)) as driven:
        driven.call(ask.SetGoal(goal), ask.Correct(tower, OWNER))
        progress = RunProgress(driven.machine, count_moves(tower, goal), forecast_s=0.0)

        def count(_: object) -> None:
            driven.activity = f"{progress.made} of {progress.total} moves"

        driven.machine.controller.on_move.append(count)
        _show_at_work(driven, "Solving", "Keep clear, and watch each disk.")
        with driven.energised():
            driven.call(ask.Solve(goal))
        scene = driven.machine.controller.scene
        columns = view_at_rest(arm.rig, goal, "“Yes” looks like this")["columns"]
        if bench.page.is_rehearsal:
            yours = arm_column(YOUR_ARM, driven.machine.drawn_rig, scene.pose, scene.disks)
            columns = [*columns, yours]
    return Screen(
        "Did it work?",
        f"Does the whole tower stand on {goal.peg_of(1)}, and was nothing struck on the way?",
        {"yes": Button("Yes"), "no": Button("No")},
        view="arm",
        data={"columns": columns},
    )


def _show_at_work(driven: PageArm, title: str, text: str) -> None:
    """Show the arm as it moves."""
    driven.page.show(Screen(title, text, view="arm", data=driven.live_view()))


def _stack(tower: Arrangement) -> str:
    """Return the instruction that comes before the arm is switched on."""
    return (
        f"Stack all {tower.disks} disks on {tower.pegs[0]}, see that the arm lies at rest, and "
        "stand clear."
    )


def _centred_screen(hovers: list[Json]) -> Screen:
    """Return the screen that leads from the hovering to the first solve, with a view of each."""
    return Screen(
        "Was the hand centred on each peg?",
        "About 3 mm is near enough. If it was, stand clear: the arm will now solve the tower, "
        "slowly.",
        {
            "solve": Button("Yes: solve the tower", "main"),
            "back": Button("No: back to calibration"),
        },
        view="arm",
        data={"columns": hovers},
    )


def _stacking_screen(arm: ArmChoice, tower: Arrangement, problem: str) -> Screen:
    """Return the screen that leads to another solve."""
    buttons = {"solve": Button("Solve the tower", "main")}
    view = view_at_rest(arm.rig, tower)
    return Screen("Solve again", _stack(tower), buttons, problem=problem, view="arm", data=view)


def _farewell(bench: Bench, arm: ArmChoice, goal: Arrangement) -> Screen:
    """Return the last screen, with the commands that use this arm from now on."""
    flags = bench.arm_flags()
    rows = [
        ("To solve", command_line("run", **flags)),
        ("For a show", command_line("exhibit", **flags)),
        ("To come back", command_line("setup", bench.file)),
    ]
    return Screen(
        "Your arm has solved the tower",
        f"It is described in {bench.file}, and will run at {usual_speed(arm).share:.0%} of full "
        "speed.",
        view="arm",
        data={**view_at_rest(arm.rig, goal, "Solved"), "rows": rows},
    )

"""Step 1: which kit the arm is, and its few lengths."""

from functools import partial

from hanoi_robot.errors import InputError
from hanoi_robot.workshop.measuring.kits import ArmKit, arm_kits, with_length
from hanoi_robot.workshop.measuring.lengths import millimetres
from hanoi_robot.workshop.page.screen import Button, Screen
from hanoi_robot.workshop.setup.answers import MeasuredArm
from hanoi_robot.workshop.setup.bench import Bench
from hanoi_robot.workshop.setup.forms import NEXT, FormReading, LengthForm, Typed
from hanoi_robot.workshop.setup.rig_file import is_brought, planned_rig
from hanoi_robot.workshop.setup.rig_pictures import arm_alone, arm_to_measure, whole_rig


def is_done(bench: Bench) -> bool:
    """Say whether the arm is described."""
    return is_brought(bench) or bench.progress.current.answers.arm is not None


def run(bench: Bench) -> None:
    """Ask for the kit and its lengths. An owner who has chosen a kit begins at its lengths."""
    if is_brought(bench):
        _show_brought_arm(bench)
        return
    kit = arm_kits().get(bench.progress.current.answers.kit or "") or _ask_kit(bench)
    while not _ask_lengths(bench, kit):
        kit = _ask_kit(bench)


def _ask_kit(bench: Bench) -> ArmKit:
    """Show a picture of each kit, and note and return the one that is chosen."""
    kits = arm_kits()
    cards = [
        {"button": name, "text": kit.description, "picture": arm_alone(kit.rig)}
        for name, kit in kits.items()
    ]
    name = bench.page.ask(
        Screen(
            "Which arm do you have?",
            "Choose the one that is built most like yours. Its size may differ, since you measure "
            "it next.\nAll that you choose or type is kept, so you can stop at any time.",
            {name: Button(kit.short_title, "in view") for name, kit in kits.items()},
            view="cards",
            data={"cards": cards, "chosen": bench.progress.current.answers.kit},
        )
    )
    bench.progress.answer(kit=name)
    return kits[name]


def _ask_lengths(bench: Bench, kit: ArmKit) -> bool:
    """Ask for a kit's lengths, and note the measured arm. Return False if the owner goes back."""

    def save(typed: Typed) -> None:
        """Keep what is typed for this kit, beside what was typed for any other."""
        earlier = bench.progress.current.answers.typed_lengths
        bench.progress.answer(typed_lengths={**earlier, kit.name: typed})

    typed = bench.progress.current.answers.typed_lengths.get(kit.name, {})
    lengths_mm = LengthForm(bench.page, kit.dimensions, typed, partial(_read, kit), save).ask(
        Screen(
            f"Measure your {kit.short_title}",
            "A ruler is good enough. An axis is the middle of the screw on which a joint turns. "
            "An empty field keeps the kit's figure.",
            {"back": Button("Another kit"), NEXT: Button("Go on", "main", "Enter")},
            view="arm_lengths",
        )
    )
    if lengths_mm is None:
        return False
    text = kit.text
    for dimension in kit.dimensions:
        if dimension.key in lengths_mm:
            text = with_length(text, dimension, lengths_mm[dimension.key])
    bench.progress.answer(arm=MeasuredArm(kit=kit.name, text=text))
    return True


def _read(kit: ArmKit, typed: Typed) -> FormReading:
    """Read the fields that are filled in, and draw the arm with the lengths that are likely."""
    reading = FormReading()
    drawn = kit.rig
    for dimension in kit.dimensions:
        key = dimension.key
        if not typed.get(key, "").strip():
            continue
        try:
            length_mm = millimetres(typed[key])
        except InputError as error:
            reading.problems[key] = str(error)
            continue
        try:
            measured = kit.measured({**reading.lengths_mm, key: length_mm})
        except InputError:
            # The rig's own message names keys that the owner cannot change here.
            way = "long" if length_mm > dimension.usual_mm else "short"
            reading.problems[key] = (
                f"That is too {way} for the rest of this kit. Measure again, or choose another kit."
            )
            continue
        reading.lengths_mm[key] = length_mm
        if doubt := dimension.doubt(length_mm):
            reading.doubts[key] = doubt
        elif not reading.doubts:  # The first digit of 105 would make the arm collapse.
            drawn = measured
    reading.drawing = arm_to_measure(drawn, kit.dimensions)
    return reading


def _show_brought_arm(bench: Bench) -> None:
    """Show the arm of a rig file that is a person's own."""
    bench.page.ask(
        Screen(
            "Your arm",
            f"{bench.file} describes it, and this page never changes a file of yours.\nTo correct "
            "a length, edit that file. To begin afresh, start this program with a new "
            "file's name.",
            {NEXT: Button("Go on", "main", "Enter")},
            view="layout",
            data={"picture": whole_rig(planned_rig(bench))},
        )
    )

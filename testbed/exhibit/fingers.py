"""What people do at the screen."""

from playwright.sync_api import expect

from hanoi_robot.planner import Arrangement, solve
from testbed.exhibit.live import PIN

FAST = 25
# Any key ends a double tap. The next click then counts as coming a second later.
_AFTER_A_THOUGHT = """() => {
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Shift", bubbles: true }));
    Object.defineProperty(UIEvent.prototype, "timeStamp", {
        configurable: true, get: () => performance.now() + 1000,
    });
    const restore = () => delete UIEvent.prototype.timeStamp;
    addEventListener("click", restore, { capture: true, once: true });
}"""


def hide_picture(page, hidden=True):
    """Painting the arm is costly, so only the tests that look at it do."""
    page.evaluate("(hidden) => document.getElementById('stage').hidden = hidden", hidden)


def think(page):
    """Have the next tap or Enter count as a deliberate one, without waiting for that."""
    page.evaluate(_AFTER_A_THOUGHT)


def click(control):
    think(control.page)
    control.click()


def button(page, label):
    return page.get_by_role("button", name=label, exact=True)


def press(page, *labels):
    for label in labels:
        click(button(page, label))


def enter(page, door):
    click(page.locator(".door").filter(has=page.get_by_text(door, exact=True)))


def tap(page, *pegs):
    for peg in pegs:
        click(page.locator(f"[data-peg={peg}]"))


def sees(page, text, where="#panel"):
    expect(page.locator(where)).to_contain_text(text)


def begin(page, exhibit, mode, disks=3):
    """Start a game, and wait until it is the visitor's move."""
    enter(page, mode)
    press(page, str(disks), "Start")
    exhibit.wait_for(lambda state: state["turn"] and not state["turn"]["result"])
    exhibit.wind(until=lambda show: show.turn.phase == "playing")
    exhibit.pace = FAST
    expect(page.locator(".table[data-phase=playing]")).to_be_visible()


def way_home(exhibit):
    turn = exhibit.state()["turn"]
    return list(solve(Arrangement.from_dict(turn["board"]), Arrangement.from_dict(turn["goal"])))


def make(page, *moves, touch=tap):
    """Make moves one by one, each once the board has shown the last and will take another."""
    for move in moves:
        expect(page.locator(".says")).not_to_contain_text("catch up")
        count = page.locator(".figure b").first
        before = int(count.inner_text())
        touch(page, move.source, move.target)
        expect(count).to_have_text(str(before + 1))


def sign_in(page):
    press(page, "Staff")
    page.locator("input.pin").fill(PIN)
    think(page)
    page.keyboard.press("Enter")
    expect(page.locator(".condition")).to_be_visible()


def hold_the_arm(page):
    click(page.get_by_label("I am holding the arm"))


def expected(page, *fragments):
    """Take out what Chromium itself logs for a request that the test has made to fail."""
    page.complaints[:] = [
        complaint
        for complaint in page.complaints
        if not (
            complaint.startswith("Failed to load resource")
            and any(fragment in complaint for fragment in fragments)
        )
    ]

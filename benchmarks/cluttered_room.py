"""A Braccio with its dots, before a clutter that keeps changing, as POV-Ray and a webcam show it.

It is the room of `drift_ray_traced`, and no benchmark itself. Every range here is assumed.
"""

import colorsys
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from benchmarks import povray
from benchmarks.povray import Z, frame, limb, solid, texture, towards, vector
from hanoi_robot.rig import kinematics, solids
from hanoi_robot.rig.dots import CARD_IN_DOTS, DOT_COLOURS, dot_diameter_mm, dot_places_mm
from hanoi_robot.rig.viewpoint import Viewpoint, advised_viewpoint, puzzle_centre_mm
from testbed.drift import Room

TABLES = ("oak", "wood", "grey", "dark", "white")
STANDS = ("wood", "grey", "white", "black")
SHELLS = ("orange", "white", "black", (40, 80, 170))
MISPLACED_MM = 3.0
"""An owner sticks each card up to this far off, both sideways and in height."""
ASKEW_DEG = (8.0, 4.0, 4.0)
"""How far a card may be turned about the hand's axes: forward, left and up."""
OFF_CENTRE_PX = 8.0
"""How far the lens's axis may be from the middle of the sensor, each way."""
TABLE_BACK_MM = -450.0
WALL_MM = -1700.0
FLOOR_MM = -750.0
CLUTTER_COLOURS = 12
"""How many colours a session's clutter has, with the dots' own two."""
STILL_DEG = 0.002
"""A pose is not rendered again until a joint has turned so far: about 0.02 px at the hand."""


@dataclass(frozen=True)
class Webcam:
    """What a camera does to the light, beyond its lens's distortion."""

    off_centre_px: np.ndarray
    vignetting: float
    """The share of the light that the corners lose."""
    blur_px: float
    gamma: float
    noise: float
    """The standard deviation, in levels of 255."""

    @classmethod
    def drawn(cls, rng):
        return cls(
            off_centre_px=rng.uniform(-OFF_CENTRE_PX, OFF_CENTRE_PX, 2),
            vignetting=rng.uniform(0.05, 0.3),
            blur_px=rng.uniform(0.5, 1.1),
            gamma=rng.uniform(1.9, 2.4),
            noise=rng.uniform(1.5, 4),
        )


@dataclass
class Film:
    """What the cameras of one room have taken, in all its sessions."""

    renders: int = 0
    last_jpeg: bytes = b""


@dataclass(frozen=True, kw_only=True)
class ClutteredRoom(Room):
    """A room that POV-Ray paints. Make one with `drawn`, and call `relit` for each session."""

    webcam: Webcam
    textures: str
    """The scene text that colours the rig and its cards."""
    cards: tuple
    """The solids of the dots and their cards, from the wrist along the hand's axes."""
    surroundings: str = ""
    """The scene text of this session's lights and clutter."""
    gains: tuple = (1.0, 1.0, 1.0)
    """This session's error of exposure and white balance, for blue, green and red."""
    film: Film = field(default_factory=Film)

    @classmethod
    def drawn(cls, rig, random):
        """Return a room in which a webcam stands within some centimetres of the advised place."""
        centre_mm = puzzle_centre_mm(rig)
        advised_mm = np.linalg.norm(advised_viewpoint(rig).position_mm - centre_mm)
        viewpoint = Viewpoint.facing(
            centre_mm,
            advised_mm * random.uniform(0.95, 1.1),
            up_deg=random.uniform(16, 28),
            side_deg=random.uniform(-8, 8),
            field_deg=random.uniform(56, 68),
        )
        colours = [choices[random.integers(len(choices))] for choices in (TABLES, STANDS, SHELLS)]
        textures = povray.rig_textures(random, *colours) + povray.disk_textures(random)
        room = cls(
            viewpoint,
            conditions=None,  # Those are the product's painter's.
            barrel=random.uniform(0.02, 0.06),
            jpeg_quality=int(random.integers(60, 91)),
            webcam=Webcam.drawn(random),
            textures=textures + printed_textures(random),
            cards=stuck_cards(rig, random),
        )
        return room.turned(random.uniform(-2, 2, 3)).relit(random)

    def relit(self, random):
        """Return the room with another lamp, exposure, white balance and clutter."""
        warmth, tint, stops = random.uniform(-1, 1, 3) * (0.3, 0.1, 0.5)
        gains = 2 ** (stops + np.array([-warmth, tint, warmth]))
        return replace(self, surroundings=lights(random) + clutter(random), gains=tuple(gains))

    def undistorted(self, pixels):
        return super().undistorted(pixels - self.webcam.off_centre_px)

    def painter(self, rig, seed):
        return RayTracer(rig, self, seed)


def printed_textures(rng):
    """Return the text that colours the cards. A printer dulls each colour and shifts its hue."""
    gloss = rng.uniform(0.02, 0.25)  # From plain paper to a laser printer's toner.
    text = texture(rng, "Card", (rng.uniform(35, 70),) * 3, gloss, 0.05)
    for name, rgb in DOT_COLOURS.items():
        hue, saturation, value = colorsys.rgb_to_hsv(*rgb)
        hue += rng.uniform(-10, 10) / 360
        saturation *= rng.uniform(0.7, 1)
        value *= rng.uniform(0.8, 1)
        text += texture(rng, name.title(), colorsys.hsv_to_rgb(hue, saturation, value), gloss, 0.05)
    return text


def stuck_cards(rig, rng):
    """Return each card and its dot as an owner stuck them, in the hand's own axes."""
    dot_mm = dot_diameter_mm(rig)
    card_mm = CARD_IN_DOTS * dot_mm
    parts = []
    for name, place in zip(DOT_COLOURS, dot_places_mm(rig), strict=True):
        # A blob of putty holds it off the palm, so that no corner of a tilted card is buried.
        centre = place + np.array([2.0, *rng.uniform(-MISPLACED_MM, MISPLACED_MM, 2)])
        axes = cv2.Rodrigues(np.radians(ASKEW_DEG) * rng.uniform(-1, 1, 3))[0][[1, 2, 0]]
        parts.append(solid("box", centre, (card_mm, card_mm, 0.3), axes, "Card"))
        parts.append(solid("rod", centre, (dot_mm, dot_mm, 0.34), axes, name.title()))
    return tuple(parts)


def lights(rng):
    """Return the text of a lamp, which may stand a little behind the hand, and of the daylight."""
    place = 300 * towards(0) + 900 * towards(rng.uniform(-110, 110), rng.uniform(25, 70))
    tint = 1 + rng.uniform(-0.05, 0.14) * np.array([1, 0, -1.4])
    text = povray.lamp(place, rng.uniform(0.22, 0.42) * tint)
    window = 4000 * towards(rng.uniform(-50, 50), 35)
    return text + f"light_source{{{vector(window)} rgb {rng.uniform(0.1, 0.2)} shadowless}}\n"


def clutter(rng):
    """Return the text of all that is behind the arm. Some of it has the dots' own colours."""
    colours = list(DOT_COLOURS.values())
    while len(colours) < CLUTTER_COLOURS:
        hsv = rng.uniform((0, 0.2, 30), (1, 1, 255))
        colours.append(colorsys.hsv_to_rgb(*hsv))
    names = [f"Clutter{number}" for number in range(CLUTTER_COLOURS)]
    text = texture(rng, "Wall", tuple(rng.uniform(90, 220) + rng.uniform(-20, 20, 3)), 0, 1)
    for name, colour in zip(names, colours, strict=True):
        text += texture(rng, name, colour, 0.2, 0.03)
    text += f"plane{{x,{WALL_MM} texture{{Wall}}}} plane{{z,{FLOOR_MM} texture{{Wall}}}}\n"
    parts = [thing_on_the_table(rng, name) for name in names + names[:2] * 2]
    for _ in range(rng.integers(2, 5)):
        parts += poster(rng, names)
    for _ in range(rng.integers(1, 4)):
        parts += person(rng, names)
    return text + povray.written(None, parts)


def thing_on_the_table(rng, colour):
    """Return a box, a can or a ball, behind the base's axis and out of the arm's way."""
    shape = rng.choice(list(povray.SHAPES))
    size = rng.uniform((25, 25, 25), (130, 130, 220))
    if shape == "ball":
        size[:] = rng.uniform(18, 100)
    y_mm = rng.uniform(-600, 600)
    front_mm = -90 if abs(y_mm) > 200 else -220
    centre = (rng.uniform(TABLE_BACK_MM + 50, front_mm), y_mm, size[2] / 2)
    return solid(shape, centre, size, frame(rng.uniform(0, 90)), colour)


def poster(rng, colours):
    """Return a sheet on the wall, black or coloured, with round spots on it."""
    facing = frame(0)[[1, 2, 0]]
    centre = rng.uniform((WALL_MM + 5, -1400, -250), (WALL_MM + 50, 1400, 250))
    size = rng.uniform((300, 400, 1), (800, 900, 1))
    parts = [solid("box", centre, size, facing, rng.choice(["Servo", rng.choice(colours)]))]
    for number, colour in enumerate(rng.choice(colours, 8)):
        spot = centre + (size * rng.uniform(-0.4, 0.4, 3)) @ facing
        diameter = rng.uniform(30, 110)
        parts.append(solid("rod", spot, (diameter, diameter, 2 + number / 4), facing, colour))
    return parts


def person(rng, colours):
    """Return the legs, body and arms of somebody who stands behind the table."""
    feet = rng.uniform((-1400, -1000, FLOOR_MM), (TABLE_BACK_MM - 250, 1000, FLOOR_MM))
    height = rng.uniform(1100, 1850)
    axes = frame(rng.uniform(-60, 60))
    trousers, shirt = rng.choice(colours, 2)
    body = height * np.array([0.15, 0.23, 0.42])
    parts = [solid("ball", feet + 0.66 * height * Z, body, axes, shirt)]
    for side in (-axes[1], axes[1]):
        hip = feet + height * (0.05 * side + 0.5 * Z)
        shoulder = feet + height * (0.12 * side + 0.8 * Z)
        wrist = feet + height * (0.16 * side + 0.47 * Z)
        parts += limb(feet + 0.06 * height * side, hip, 0.09 * height, trousers)
        parts += limb(shoulder, wrist, 0.05 * height, shirt)
    return parts


class RayTracer:
    """Paints a world in a room. While the world stands still, only the noise is new."""

    def __init__(self, rig, room, seed):
        self._rig = rig
        self._room = room
        self._rng = np.random.default_rng(seed)
        self._world = None
        self._levels = None

        view = room.viewpoint
        middle = (np.array(view.size_px) - 1) / 2
        pixels = np.mgrid[: view.size_px[0], : view.size_px[1]].T
        offsets = room.undistorted(pixels) - middle
        # The render is wider than the picture, so that the lens has something to bend into it.
        widening = (np.abs(offsets) / middle).max()
        self._lens = np.float32(middle + offsets / widening)
        squares = (offsets**2).sum(axis=-1, keepdims=True) / (middle @ middle)
        self._gains = np.float32((1 - room.webcam.vignetting * squares) * room.gains)

        right, down, forward = view.axes
        self._shared = (
            povray.HEADER
            + povray.pinhole(view.position_mm, (forward, -right, -down), view.focal_px / widening)
            + room.textures
            + room.surroundings
            + f"box{{<{TABLE_BACK_MM},-750,-30>,<750,750,0> texture{{Table}}}}\n"
            + povray.plinths_and_pegs(rig)
        )

    def paint(self, world):
        """Return a picture in BGR, with fresh noise, as it comes out of a JPEG."""
        if self._has_changed(world):
            [light] = povray.render(self._shared, [self._scene(world)])
            self._room.film.renders += 1
            self._levels = self._exposed(light)
            self._world = world
        noise = self._room.webcam.noise * self._rng.standard_normal(self._levels.shape, np.float32)
        picture = (self._levels + noise).round().clip(0, 255).astype(np.uint8)
        _, jpeg = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, self._room.jpeg_quality))
        self._room.film.last_jpeg = jpeg.tobytes()
        return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)

    def _has_changed(self, world):
        """Say whether a world differs from the one that was last rendered."""
        if self._world is None or world.disks != self._world.disks:
            return True
        return np.abs(np.subtract(world.pose, self._world.pose)).max() > STILL_DEG

    def _scene(self, world):
        """Return the text of the disks, the arm and its cards."""
        rig = self._rig
        pose = world.pose
        *_, wrist, grip_centre = kinematics.forward(rig, pose)
        axes = povray.hand_frame(rig, pose)
        parts = povray.links(rig, pose)
        # The palm stays where it is while the claw draws the grip centre back.
        parts.append(
            povray.hand_part(solids.palm_box(rig), wrist + rig.arm.hand_mm * axes[0], axes)
        )
        for jaw in rig.gripper.solids(pose.grip_mm):
            parts.append(povray.hand_part(jaw, grip_centre, axes))
        for card in self._room.cards:
            parts.append(card._replace(centre=wrist + card.centre @ axes, axes=card.axes @ axes))
        for number, place in enumerate(world.disks, 1):
            parts.append(povray.disk(rig, number, np.array(place), frame(0)))
        return povray.written(rig, parts)

    def _exposed(self, light):
        """Return the sensor's levels, from 0 to 255, for the light of a pinhole's picture."""
        webcam = self._room.webcam
        light = cv2.remap(light, self._lens, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        exposure = np.sqrt(0.4 / light.mean())  # It follows the scene half way.
        light = cv2.GaussianBlur(light * self._gains * exposure, (0, 0), webcam.blur_px)
        return 255 * cv2.pow(light.clip(0, 1), 1 / webcam.gamma)

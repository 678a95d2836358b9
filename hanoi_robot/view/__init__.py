"""The browser's 3D drawing in `web/`, the JSON that it reads, and a run's replay and trace."""

from hanoi_robot.view.replay import Replay
from hanoi_robot.view.stage_json import SCRIPTS, geometry_json, scene_json

__all__ = ["SCRIPTS", "Replay", "geometry_json", "scene_json"]

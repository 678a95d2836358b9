"""Observers: what tells the controller where the disks really are.

observer        the interface, whose defaults are those of an arm with no sensor
truth           a simulator's own state
camera          pictures of the table
servo_readings  the gripper servo's position, which shows a disk that has slipped

A new kind is a file here, and is chosen in `assembly`.
"""

from hanoi_robot.control.observers.camera import SCENERY_S, CameraObserver
from hanoi_robot.control.observers.observer import Observer

__all__ = ["SCENERY_S", "CameraObserver", "Observer"]

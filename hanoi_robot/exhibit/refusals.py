from hanoi_robot.web.errors import ApiError as ExhibitRefusedError

__all__ = ["ExhibitRefusedError"]

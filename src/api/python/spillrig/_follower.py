"""The follower of a live target."""
from collections.abc import Sequence
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._native import Array, Error, Handle, Joints, Vector, lib
from ._settings import Overrides, Path, Settings, Source


class FollowerState(NamedTuple):
    """The joints in rad, rad/s and rad/s^2, and the cup's position in m."""

    q: Array
    qd: Array
    qdd: Array
    position: Array
    status: str | None  # why the cup does not rest on the target


class Follower:
    """Steers the cup from the profile's start to a changing target, inside every limit."""

    def __init__(self, profile: Source | None = None, *, rig: Source | None = None,
                 set: Overrides | None = None, with_files: Sequence[Path] = ()) -> None:
        settings = Settings(profile, rig, set, with_files)
        self._handle = Handle("follower", lib.spillrig_follower_create, settings)
        self._joint_count = settings.joint_count
        self._lock = Lock()
        self.period: float = settings.rig.period

    def step(self, target: ArrayLike | None = None) -> FollowerState:
        """Takes a new target [x, y, z], or keeps the last, and moves on by `period` seconds."""
        if target is not None and np.shape(target) != (3,):
            raise Error("A target is three numbers: x, y and z in metres.")
        aim = None if target is None else Vector(*np.asarray(target, np.float64))
        joints, position = Joints(), Vector()
        with self._lock:
            status = lib.spillrig_follower_step(self._handle, aim, joints, position)
        q, qd, qdd = np.frombuffer(memoryview(joints)).reshape(3, -1)[:, :self._joint_count]
        return FollowerState(q, qd, qdd, np.array(position), status and status.decode())

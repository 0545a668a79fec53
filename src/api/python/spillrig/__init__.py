"""Plan, simulate and read spillrig trials, and drive its daemon.

A profile or a rig is a built-in name, a path, or a dict of what its file would hold. `set` maps
keys to values as `--set` does, and `with_files` is `--with`.
"""
import os
from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np
from numpy.typing import ArrayLike

from ._client import Client
from ._follower import Follower, FollowerState
from ._native import Array, Error, checked, lib
from ._results import ALLOW_ALL, ALLOW_NONE, ALLOW_SPILL, Plan, Trial
from ._settings import Overrides, Path, Settings, Source

__all__ = ["Client", "Error", "Follower", "FollowerState", "Plan", "Trial", "load", "plan", "sim",
           "waves"]
__version__: str = lib.spillrig_version().decode()


def plan(profile: Source, *, rig: Source | None = None, set: Overrides | None = None,
         with_files: Sequence[Path] = (), allow_spill: bool = False) -> Plan:
    """Plans a profile, and refuses what `spillrig plan` would."""
    return Plan(Settings(profile, rig, set, with_files), ALLOW_SPILL if allow_spill else ALLOW_NONE)


def sim(profile: Source, *, rig: Source | None = None, set: Overrides | None = None,
        with_files: Sequence[Path] = (), seed: int = 1, controller: Path | None = None) -> Trial:
    """Runs one simulated trial, as `spillrig sim` does. Its log stays in memory until saved."""
    return Plan(Settings(profile, rig, set, with_files), ALLOW_ALL).sim(seed, controller)


def load(path: Path) -> Trial:
    """Reads a trial's log, by its path or by a name such as "last"."""
    return Trial(lib.spillrig_trial_load, os.fsencode(path))


def waves(poses: ArrayLike, profile: Source | None = None, *, set: Overrides | None = None,
          with_files: Sequence[Path] = ()) -> Array:
    """The wave in the profile's cup, in m, at each row of t, x, y, z, qw, qx, qy, qz."""
    rows = np.ascontiguousarray(poses, np.float64)
    if rows.shape[1:] != (8,):
        raise Error(f"Poses are rows of t, x, y, z, qw, qx, qy, qz, not of shape {rows.shape}.")
    heights = np.empty(len(rows))
    checked(lib.spillrig_waves, Settings(profile, None, set, with_files), rows.ctypes.data,
            len(rows), heights.ctypes.data)
    return heights


if find_spec("gymnasium"):
    import gymnasium
    gymnasium.register("spillrig/Carry-v0", "spillrig.carry:CarryEnv")

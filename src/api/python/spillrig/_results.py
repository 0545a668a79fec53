"""Plans and trials."""
import json
import math
import os
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._native import MAX_JOINTS, Array, Handle, checked, lib
from ._settings import Path, Settings

ALLOW_NONE, ALLOW_SPILL, ALLOW_ALL = range(3)
PLAN_RATE = 1000  # Hz, as `spillrig plan --csv`


class Result:
    """Has the members of the command line's `--json` as attributes, and all of them in `json`."""

    def __init__(self, handle: Handle, text: bytes) -> None:
        self._handle = handle
        self.json: dict[str, Any] = json.loads(text)

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["json"][name]
        except KeyError:
            raise AttributeError(f"{type(self).__name__} has no {name!r}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.json]


class Trial(Result):
    """A trial's outcome, such as `verdict` and `peak_wave_mm`, and its log."""

    def __init__(self, function: Any, *arguments: object) -> None:
        handle = Handle("trial", function, *arguments)
        super().__init__(handle, lib.spillrig_trial_json(handle))

    @cached_property
    def signals(self) -> dict[str, Array]:
        """Every signal by its name, which ends in its unit, with one value for each tick."""
        table = checked(lib.spillrig_trial_signals, self._handle).contents
        values = np.ctypeslib.as_array(table.values, (table.count, table.rows)).copy()
        return {table.names[i].decode(): values[i] for i in range(table.count)}

    def save(self, path: Path) -> None:
        """Writes the log, for `spillrig compare` and the like. The file must not exist."""
        checked(lib.spillrig_trial_save, self._handle, os.fsencode(path))

    def __repr__(self) -> str:
        return f"<Trial of {self.profile} on plant {self.plant}: {self.verdict}>"


class Plan(Result):
    """A planned motion: its trajectory, and figures such as `duration_s`."""

    def __init__(self, settings: Settings, allow: int) -> None:
        handle = Handle("plan", lib.spillrig_plan_create, settings, allow)
        super().__init__(handle, lib.spillrig_plan_json(handle))
        self.joint_names = [name.decode() for name in settings.rig.names[:settings.joint_count]]

    @cached_property
    def t(self) -> Array:
        """Times at 1 kHz from the first motion to the last, in s."""
        rows = math.ceil(round(self.duration_s * PLAN_RATE, 6)) + 1
        return np.arange(rows, dtype=np.float64) / PLAN_RATE

    @cached_property
    def q(self) -> Array:
        """The joints' angles at those times, in rad, with one row for each."""
        return self.at(self.t)[0]

    def at(self, times: ArrayLike) -> tuple[Array, Array, Array]:
        """The joints' angles, speeds and accelerations at any times."""
        flat = np.ascontiguousarray(times, np.float64).ravel()
        states = np.empty((*np.shape(times), 3, MAX_JOINTS))
        lib.spillrig_plan_sample(self._handle, flat.ctypes.data, flat.size, states.ctypes.data)
        angle, speed, accel = np.moveaxis(states[..., :len(self.joint_names)], -2, 0)
        return angle, speed, accel

    def sim(self, seed: int = 1, controller: Path | None = None) -> Trial:
        """Runs it on the simulated arm that `seed` draws, without planning again."""
        path = None if controller is None else os.fsencode(controller)
        return Trial(lib.spillrig_trial_run, self._handle, seed, path)

    def __repr__(self) -> str:
        return f"<Plan of {self.duration_s:.3f} s for {len(self.joint_names)} joints>"

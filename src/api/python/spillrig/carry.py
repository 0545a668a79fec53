"""The Gymnasium environment spillrig/Carry-v0."""
import os
from collections.abc import Sequence
from ctypes import addressof
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from ._native import Array, Handle, Joints, SimState, Tick, lib
from ._results import ALLOW_ALL, Plan, Trial
from ._settings import Overrides, Path, Settings, Source

READING_MOST = 1e6  # above any reading in SI units; Gymnasium wants finite bounds


class CarryEnv(gymnasium.Env[Array, Array]):
    """One step is one control tick of a simulated trial, on an arm that each reset draws anew.

    The action is the joints' goals in rad. The observation is what the sensors give and what the
    plan wants; `parts` has the slice of each. The reward is 1 less the true spill risk. An episode
    terminates when the trial ends, or when the cup spills or a guard takes the arm over.
    """

    def __init__(self, profile: Source = "across", rig: Source | None = None,
                 set: Overrides | None = None, with_files: Sequence[Path] = (),
                 render_mode: None = None) -> None:
        settings = Settings(profile, rig, set, with_files)
        joints = settings.joint_count
        self.plan = Plan(settings, ALLOW_ALL)
        self.dt: float = settings.rig.period
        self._state = SimState()
        self._tick = np.frombuffer(memoryview(self._state.tick))
        self._goals = np.zeros(joints)
        self._addresses = self._goals.ctypes.data, addressof(self._state)
        self._builtin = self._tick[Tick.builtin.offset // 8:][:joints]
        self.parts, self._observed = _layout(joints)
        self.action_space = Box(np.array(settings.rig.lower[:joints]),
                                np.array(settings.rig.upper[:joints]), dtype=np.float64)
        self.observation_space = Box(-READING_MOST, READING_MOST, self._observed.shape, np.float64)

    def reset(self, *, seed: int | None = None,
              options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        """With a seed, the arm is that of `spillrig sim --seed`."""
        super().reset(seed=seed)
        arm = int(self.np_random.integers(2**31)) if seed is None else seed
        self._sim = Handle("sim", lib.spillrig_sim_begin, self.plan._handle, arm, True,
                           self._addresses[1], needs=self.plan._handle)
        return self._tick[self._observed], self._info()

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        self._goals[:] = action
        lib.spillrig_sim_step(self._sim, *self._addresses)
        state = self._state
        room = 1 - state.true_spill_risk
        ended = state.over or state.stopped or room <= 0
        return self._tick[self._observed], room, ended, False, self._info()

    def _info(self) -> dict[str, Any]:
        return {"wave_mm": self._state.true_wave * 1e3, "spill_risk": self._state.true_spill_risk,
                "builtin_action": self._builtin.copy()}

    def trial(self, name: str = "policy") -> Trial:
        """The episode as a trial under that controller's name; `save` writes its log."""
        return Trial(lib.spillrig_sim_trial, self._sim, os.fsencode(name))


def _layout(joints: int) -> tuple[dict[str, slice], Any]:
    """Where each part lies in an observation, and where each of its numbers does in a Tick."""
    sources = {"angle": (Tick.measured.offset, joints),
               "gyro": (Tick.gyro.offset, 3),
               "force": (Tick.force.offset, 3),
               "reference_angle": (Tick.reference.offset + Joints.angle.offset, joints),
               "reference_speed": (Tick.reference.offset + Joints.speed.offset, joints),
               "reference_accel": (Tick.reference.offset + Joints.accel.offset, joints),
               "time": (Tick.time.offset, 1)}
    parts: dict[str, slice] = {}
    indices: list[int] = []
    for name, (offset, count) in sources.items():
        parts[name] = slice(len(indices), len(indices) + count)
        indices += range(offset // 8, offset // 8 + count)
    return parts, np.array(indices)

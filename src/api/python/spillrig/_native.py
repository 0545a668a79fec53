"""spillrig.h for ctypes, which releases the GIL during each call."""
import weakref
from ctypes import (CDLL, POINTER, Structure, c_bool, c_char, c_char_p, c_double, c_int, c_size_t,
                    c_uint64, c_void_p)
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
MAX_JOINTS = 8
PerJoint = c_double * MAX_JOINTS
Vector = c_double * 3


class Error(Exception):
    """Bad input, or a rig that refuses. The message and `status` are the command line's."""

    def __init__(self, message: str, status: int = 2) -> None:
        super().__init__(message)
        self.status = status


class Failure(Structure):
    _fields_ = [("status", c_int), ("message", c_char * 768)]


class Joints(Structure):
    _fields_ = [("angle", PerJoint), ("speed", PerJoint), ("accel", PerJoint)]


class Sources(Structure):
    _fields_ = [("rig", c_char_p), ("rig_text", c_char_p), ("profile", c_char_p),
                ("profile_text", c_char_p), ("with_files", POINTER(c_char_p)),
                ("set", POINTER(c_char_p))]


class Rig(Structure):
    _fields_ = [("joint_count", c_int), ("period", c_double), ("lower", PerJoint),
                ("upper", PerJoint), ("speed", PerJoint), ("names", c_char_p * MAX_JOINTS)]


class Tick(Structure):
    _fields_ = [("time", c_double), ("reference", Joints), ("estimate", Joints),
                ("measured", PerJoint), ("gyro", Vector), ("force", Vector),
                ("reference_axis", Vector), ("axis", Vector), ("position", Vector),
                ("wave", c_double), ("builtin", PerJoint)]


class SimState(Structure):
    _fields_ = [("tick", Tick), ("true_wave", c_double), ("true_spill_risk", c_double),
                ("stopped", c_bool), ("over", c_bool)]


class Signals(Structure):
    _fields_ = [("count", c_size_t), ("rows", c_size_t), ("names", POINTER(c_char_p)),
                ("values", POINTER(c_double))]


# The result of each function, then its arguments.
_SIGNATURES: dict[str, list[Any]] = {
    "version": [c_char_p],
    "settings_load": [c_void_p, POINTER(Sources), POINTER(Failure)],
    "settings_rig": [Rig, c_void_p],
    "settings_free": [None, c_void_p],
    "plan_create": [c_void_p, c_void_p, c_int, POINTER(Failure)],
    "plan_json": [c_char_p, c_void_p],
    "plan_sample": [None, c_void_p, c_void_p, c_size_t, c_void_p],
    "plan_free": [None, c_void_p],
    "follower_create": [c_void_p, c_void_p, POINTER(Failure)],
    "follower_step": [c_char_p, c_void_p, POINTER(c_double), POINTER(Joints), POINTER(c_double)],
    "follower_free": [None, c_void_p],
    "waves": [c_bool, c_void_p, c_void_p, c_size_t, c_void_p, POINTER(Failure)],
    "trial_run": [c_void_p, c_void_p, c_uint64, c_char_p, POINTER(Failure)],
    "trial_load": [c_void_p, c_char_p, POINTER(Failure)],
    "trial_save": [c_bool, c_void_p, c_char_p, POINTER(Failure)],
    "trial_json": [c_char_p, c_void_p],
    "trial_signals": [POINTER(Signals), c_void_p, POINTER(Failure)],
    "trial_free": [None, c_void_p],
    "sim_begin": [c_void_p, c_void_p, c_uint64, c_bool, c_void_p, POINTER(Failure)],
    "sim_step": [None, c_void_p, c_void_p, c_void_p],
    "sim_trial": [c_void_p, c_void_p, c_char_p, POINTER(Failure)],
    "sim_free": [None, c_void_p],
    "socket_path": [c_bool, c_char_p, c_size_t, POINTER(Failure)],
}

lib = CDLL(str(Path(__file__).with_name("libspillrig.so")))
for _name, (_result, *_arguments) in _SIGNATURES.items():
    _function = getattr(lib, f"spillrig_{_name}")
    _function.restype, _function.argtypes = _result, _arguments


def checked(function: Any, *arguments: object) -> Any:
    """Calls a function whose last argument is its error, and raises that if it fails."""
    failure = Failure()
    result = function(*arguments, failure)
    if not result:
        raise Error(failure.message.decode(errors="replace"), failure.status)
    return result


class Handle:
    """Owns a pointer of the library, and frees it when the last reference goes."""

    def __init__(self, kind: str, function: Any, *arguments: object,
                 needs: object = None) -> None:
        """`needs` is kept alive until the pointer has been freed."""
        self._as_parameter_ = checked(function, *arguments)  # what ctypes passes for this object
        free = getattr(lib, f"spillrig_{kind}_free")
        weakref.finalize(self, lambda pointer, _: free(pointer), self._as_parameter_, needs)

    def __reduce__(self) -> NoReturn:
        """A copy's pointer would outlive what it points to, or mean nothing in another process."""
        raise TypeError("spillrig's objects cannot be copied or pickled. Pass on their `json` or "
                        "arrays, save a trial and load it, or use threads, which may share a plan.")

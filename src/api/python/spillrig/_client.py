"""A client of spillrigd's socket."""
import json
import os
import socket
from collections.abc import Sequence
from ctypes import create_string_buffer
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._native import Error, checked, lib
from ._settings import Overrides, Path, assignments

Reply = dict[str, Any]


class Client:
    """One connection to the daemon. If it closes while the arm moves for it, the arm brakes."""

    def __init__(self, path: Path | None = None) -> None:
        if path is None:
            found = create_string_buffer(4096)
            checked(lib.spillrig_socket_path, found, len(found))
            path = os.fsdecode(found.value)
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.connect(os.fspath(path))
        except OSError as cause:
            self._socket.close()
            raise Error(f"No daemon answers at {path}: {cause}. Start spillrigd.", 3) from None
        self._replies = self._socket.makefile("rb")

    def ask(self, command: str, **members: object) -> Reply:
        """Sends any request, such as "enable", and gives its reply. A refusal raises Error."""
        try:
            self._socket.sendall(json.dumps({"command": command, **members}).encode() + b"\n")
            line = self._replies.readline()
        except BaseException:  # such as Ctrl-C: the arm must not go on with nobody waiting
            self.close()
            raise
        if not line:
            raise Error("The daemon closed the connection.", 3)
        reply: Reply = json.loads(line)
        if "error" in reply:
            raise Error(reply["error"], reply["exit"])
        return reply

    def status(self) -> Reply:
        """The state of the rig."""
        return self.ask("status")

    def run(self, profile: Path, *, set: Overrides | None = None, with_files: Sequence[Path] = (),
            **members: object) -> Reply:
        """Runs an example or a file, and gives the outcome. `load(outcome["log"])` has the rest."""
        name = os.path.abspath(profile) if os.path.isfile(profile) else os.fspath(profile)
        members["with"] = [os.path.abspath(path) for path in with_files]
        return self.ask("run", profile=name, set=assignments(set), **members)

    def target(self, to: ArrayLike) -> Reply:
        """Has the cup follow this place, [x, y, z] in metres, until the next."""
        return self.ask("target", to=np.asarray(to, np.float64).tolist())

    def stop(self) -> Reply:
        """Brakes without spilling, and returns once the arm holds."""
        return self.ask("stop")

    def close(self) -> None:
        self._replies.close()
        self._socket.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

#!/usr/bin/env python3
"""Runs one profile with two strategies through spillrigd's socket: drive.py SOCKET [PROFILE]."""
import json
import socket
import sys
from typing import Any, TextIO


def ask(daemon: TextIO, **request: object) -> dict[str, Any]:
    """Sends one request, and waits for its one reply."""
    print(json.dumps(request), file=daemon, flush=True)
    reply: dict[str, Any] = json.loads(daemon.readline())
    if "error" in reply:
        print(reply["error"], file=sys.stderr)
        sys.exit(reply["exit"])
    return reply


def main(path: str, profile: str = "across") -> None:
    # If this program ends in mid-trial, the daemon brakes the arm.
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        daemon = connection.makefile("rw")
        print("plant:", ask(daemon, command="enable")["plant"])
        for strategy in ("level", "tilt"):
            trial = ask(daemon, command="run", profile=profile, set=[f"strategy={strategy}"])
            print(f"{strategy}: {trial['verdict']} in {trial['duration_s']:.2f} s, "
                  f"wave {trial['peak_wave_mm']:.2f} mm")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])

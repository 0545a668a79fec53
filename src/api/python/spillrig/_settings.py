"""A profile, a rig and their overrides, as the library takes them."""
import json
import os
from collections.abc import Mapping, Sequence
from ctypes import c_char_p
from typing import Any

from ._native import Handle, Sources, lib

Path = str | os.PathLike[str]
Source = Path | Mapping[str, Any]
Overrides = Mapping[str, object]


def _yaml(value: object) -> str:
    """JSON is YAML too. Arrays and their numbers become plain ones, and anything else its text."""
    return json.dumps(value, ensure_ascii=False,
                      default=lambda item: item.tolist() if hasattr(item, "tolist") else str(item))


def assignments(overrides: Overrides | None) -> list[str]:
    """As `--set` takes them."""
    return [f"{key}={value if isinstance(value, (str, os.PathLike)) else _yaml(value)}"
            for key, value in (overrides or {}).items()]


def _name_and_text(source: Source | None) -> tuple[bytes | None, bytes | None]:
    if isinstance(source, Mapping):
        return None, _yaml(dict(source)).encode()
    return None if source is None else os.fsencode(source), None


def _null_ended(texts: Sequence[Path]) -> Any:
    return (c_char_p * (len(texts) + 1))(*map(os.fsencode, texts))


class Settings(Handle):
    def __init__(self, profile: Source | None, rig: Source | None, overrides: Overrides | None,
                 with_files: Sequence[Path]) -> None:
        if isinstance(with_files, (str, os.PathLike)):
            with_files = [with_files]
        sources = Sources(*_name_and_text(rig), *_name_and_text(profile), _null_ended(with_files),
                          _null_ended(assignments(overrides)))
        super().__init__("settings", lib.spillrig_settings_load, sources)
        self.rig = lib.spillrig_settings_rig(self)
        self.joint_count: int = self.rig.joint_count

"""Has CMake build libspillrig.so into the Python package. The rest is in pyproject.toml."""
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from wheel.bdist_wheel import bdist_wheel

ROOT = Path(__file__).resolve().parent


class BuildLibrary(build_ext):
    def get_ext_filename(self, name: str) -> str:
        return os.path.join(*name.split(".")) + ".so"

    def build_extension(self, extension: Extension) -> None:
        target = Path(self.get_ext_fullpath(extension.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["cmake", "-S", ROOT, "-B", folder], check=True)
            subprocess.run(["cmake", "--build", folder, "--target", "libspillrig",
                            "--parallel", str(os.cpu_count())], check=True)
            shutil.copy(Path(folder, "libspillrig.so"), target)


class AnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        """The library is loaded by ctypes, so it is tied to the platform alone."""
        return "py3", "none", super().get_tag()[2]


setup(version=re.findall(r"spillrig VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
      ext_modules=[Extension("spillrig.libspillrig", [])],
      cmdclass={"build_ext": BuildLibrary, "bdist_wheel": AnyPython},
      options={"build": {"build_base": "build-wheel"}})

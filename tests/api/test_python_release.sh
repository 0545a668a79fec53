#!/usr/bin/env bash
# The Python package of the build under test, with Gymnasium where tools/test could install it.
set -euo pipefail
python=build-gymnasium/bin/python
[[ -x $python ]] || python=/usr/bin/python3
PYTHONPATH=$(dirname "$(command -v spillrig)")/python exec "$python" tests/api/python_package.py

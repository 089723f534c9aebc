import os
import subprocess
import sys
from pathlib import Path

import pytest

from agentcourse.files import ROOT
from agentcourse.plumbing.settings import KEY_NAMES, setting

# Read before any test hides them.
REAL_KEYS = {name: setting(name) for name in KEY_NAMES if setting(name)}


@pytest.fixture
def real_keys():
    return REAL_KEYS


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    """Make a new virtual environment with some packages, and return its bin folder."""

    def make(*packages, python=sys.executable):
        folder = tmp_path_factory.mktemp("environment")
        uv("venv", "--python", python, folder)
        uv("pip", "install", "--python", folder, *packages)
        return Path(folder, "Scripts" if os.name == "nt" else "bin")

    return make


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    uv("build", "--wheel", "--out-dir", folder := tmp_path_factory.mktemp("wheel"), ROOT)
    return next(folder.glob("*.whl"))

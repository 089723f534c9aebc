import os

import pytest
from hypothesis import settings

import providers
from agentcourse import get_model
from agentcourse.models import Usage, hosted
from agentcourse.models.meter import total
from agentcourse.plumbing.settings import log

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the developer's keys or .env, waits for a retry, or downloads a model."""
    for name in os.environ:
        if (
            name.startswith(("COURSE_", "OPENAI_", "ANTHROPIC_", "GEMINI_", "GOOGLE_", "OTEL_"))
            and name != "COURSE_CACHE"
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("COURSE_MODEL", "replay")
    monkeypatch.setenv("COURSE_SEARCH", "keywords")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(hosted, "PAUSES", (0, 0))
    monkeypatch.setattr(total, "usage", Usage())
    monkeypatch.setattr(log, "handlers", [])
    monkeypatch.setattr(log, "propagate", True)


@pytest.fixture
def start(monkeypatch):
    """Start a loopback provider, and point the settings at it."""
    started = []

    def start(kind):
        started.append(server := kind())
        for name, value in server.settings().items():
            monkeypatch.setenv(name, value)
        return server, get_model(server.model)

    yield start
    for server in started:
        server.close()


@pytest.fixture(params=providers.ALL, ids=lambda kind: kind.__name__)
def served(request, start):
    return start(request.param)

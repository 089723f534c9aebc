"""Lesson 17's endpoint, through the course's three adapters and so through the real SDKs."""

import httpx2
import nbformat
import pytest
from pydantic import BaseModel

from agentcourse import Agent, get_model, tool
from agentcourse.errors import ModelError
from agentcourse.files import ROOT
from agentcourse.models import ScriptedModel, call
from agentcourse.teaching.endpoint import endpoint


class Total(BaseModel):
    total: int


@tool
def double(n: int) -> int:
    """Double a number."""
    return 2 * n


@pytest.mark.parametrize("provider", ["openai", "gemini", "anthropic"])
def test_a_run_arrives_whole_in_each_format(provider, monkeypatch):
    behind = ScriptedModel([call("double", n=2), call("double", n=5)], "It is 14.", {"total": 14})
    with endpoint(behind) as api:
        monkeypatch.setenv(f"{provider.upper()}_API_KEY", api.key)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{api.url}/v1")
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", api.url)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", api.url)
        run = Agent(get_model(provider), [double], system="Be exact.", output=Total).run("Add twice 2 and twice 5.")
    assert run.output == Total(total=14) and len(api.requests) == 3
    _, second, third = behind.requests
    assert second.system == "Be exact." and [spec["name"] for spec in second.tools] == ["double"]
    assert [str(message) for message in second.messages] == [
        "Add twice 2 and twice 5.",
        "double(n=2)\ndouble(n=5)",
        "4",
        "10",
    ]
    assert [message.answers.arguments for message in second.messages[2:]] == [{"n": 2}, {"n": 5}]
    assert list(third.schema["properties"]) == ["total"] and third.messages[-2].text == "It is 14."


def test_what_it_cannot_answer_is_refused_with_the_reason():
    behind = ScriptedModel(ModelError("unavailable", "The model is down."))
    with endpoint(behind, max_requests=1) as api:
        for path, key, body, status, reason in [
            ("responses", "a guess", {"input": "Hi"}, 401, "api.key"),
            ("embeddings", api.key, {"input": "Hi"}, 404, "responses"),
            ("responses", api.key, {"input": "Hi", "stream": True}, 400, "no streaming"),
            ("responses", api.key, {"input": [{"type": "input_image"}]}, 400, "input_image"),
            ("responses", api.key, {"input": "Hi"}, 400, "The model is down."),
            ("responses", api.key, {"input": "Hi"}, 400, "max_requests"),
        ]:
            response = httpx2.post(f"{api.url}/v1/{path}", json=body, headers={"Authorization": f"Bearer {key}"})
            assert response.status_code == status and reason in response.text
    assert len(behind.requests) == 1


def test_the_solution_was_built_with_the_frameworks():
    book = nbformat.read(ROOT / "solutions/17_the_same_agent_elsewhere.ipynb", as_version=4)
    assert "Skipped" not in str([cell.get("outputs") for cell in book.cells]), "Run `make frameworks`, and build again."


def test_no_connection_is_left_for_a_forgotten_client_to_close():
    with endpoint(ScriptedModel("Hello.")) as api, httpx2.Client(base_url=api.url) as client:
        for key, status in [(api.key, 200), ("wrong", 401)]:
            reply = client.post("/v1/responses", json={"input": "Hi."}, headers={"x-key": key})
            assert reply.status_code == status
            assert reply.extensions["network_stream"].get_extra_info("socket").fileno() == -1

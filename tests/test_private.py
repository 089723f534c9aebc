import json
from pathlib import Path, PurePath

import pytest

from agentcourse import deep_agent
from agentcourse.agent import Workspace
from agentcourse.errors import CourseError
from agentcourse.models import ScriptedModel
from agentcourse.plumbing.private import hide_secrets, is_private
from agentcourse.tracing import trace

PRIVATE = """id_rsa deploy/id_ed25519.pub prod.env .env .env.local .ENV .env-prod prod.env.bak .netrc _netrc .aws/credentials
.aws/config a/.ssh/config .git/config .git-credentials .npmrc .pypirc .pgpass server.PEM tls.key~ secrets.yaml secrets/db.md
my-credentials.json token.json api_keys.txt service-account-prod.json terraform.tfstate.backup .kube/config .envrc""".split()  # noqa: SIM905
KEYS = [
    "sk-proj-" + "aB3x" * 12,
    "sk-ant-api03-" + "Zq9" * 20,
    "ghp_" + "a1" * 18,
    "AKIA" + "Q7" * 8,
    "AIza" + "x" * 35,
]


@pytest.mark.parametrize("path", PRIVATE)
def test_files_that_hold_secrets_are_private(path):
    assert is_private(PurePath(path))


@pytest.mark.parametrize(
    "path", [".", "notes/a.md", "passwords.md", "tokens.py", "environment.md", "keys.md", "a.envoy"]
)
def test_files_about_secrets_are_not(path):
    assert not is_private(PurePath(path))


@pytest.mark.parametrize("key", KEYS)
def test_a_key_is_hidden_in_text_and_in_json(key):
    assert hide_secrets(f"Use {key}, please.") == "Use [secret removed], please."
    assert json.loads(hide_secrets(json.dumps([f"a\n{key}", "b"]))) == ["a\n[secret removed]", "b"]


def test_a_private_key_goes_whole_and_its_neighbours_stay():
    key = "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\nMIIEow+/==\n-----END RSA PRIVATE KEY-----"
    assert hide_secrets(f"Before\n{key}\nAfter") == "Before\n[secret removed]\nAfter"
    assert "MIIEow" not in hide_secrets("-----BEGIN PRIVATE KEY-----\nMIIEow")


def test_words_that_begin_like_a_key_stay():
    text = "See sk-learn-for-absolute-beginners, hf_hub_download and task-0123456789abcdef0123."
    assert hide_secrets(text) == text


def test_no_file_tool_reaches_a_private_file():
    for name in PRIVATE:
        Path("w", name).parent.mkdir(parents=True, exist_ok=True)
        Path("w", name).write_text("hunter2")
    files = Workspace("w")
    Path("w/innocent.txt").symlink_to("id_rsa")
    assert (files.grep("hunter"), files.glob("*")) == ("No match.", "No match.")
    for name in PRIVATE:
        with pytest.raises(CourseError, match="no permission"):
            files.read_file(name)


def test_a_key_in_an_ordinary_file_is_neither_shown_nor_overwritten():
    files = Workspace("w")
    Path("w/deploy.py").write_text(before := f'KEY = "{KEYS[0]}"\nPORT = 1\n')
    assert KEYS[0] not in files.read_file("deploy.py") + files.grep("KEY") and files.grep(KEYS[0][:12]) == "No match."
    with pytest.raises(CourseError, match="overwrite a secret"):
        files.write_file("deploy.py", files.read_file("deploy.py").replace("1", "2"))
    files.edit_file("deploy.py", "PORT = 1", "PORT = 2")
    assert Path("w/deploy.py").read_text() == before.replace("PORT = 1", "PORT = 2")


@pytest.mark.parametrize("key", ["our-own-0123456789", KEYS[1]])
def test_a_key_in_a_prompt_is_in_no_file_that_the_harness_saves(key, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "our-own-0123456789")
    agent = deep_agent(ScriptedModel(lambda request: "Noted. " * 60, window=2000), "w", memory=True)
    with trace("job"):
        for words in (2000, 100, 100, 100, 100, 100, 100):
            agent.run(f"My key is {key}. " + "word " * words, thread="t")
    agent.tools["remember"](f"The key is {key}")
    saved = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert {"offloaded", "history", ".agent", ".traces", "w"} <= {path.parent.name for path in saved}
    assert [path for path, content in saved.items() if key.encode() in content] == []

"""The contract, against the real services. Each provider runs only if its key is set, and costs under a cent."""

import pytest

from agentcourse import get_model
from agentcourse.plumbing.settings import KEYS
from contract import CONTRACT


@pytest.mark.parametrize("case", CONTRACT)
@pytest.mark.parametrize("provider", KEYS)
def test_contract(provider, case, real_keys, monkeypatch):
    if not (names := real_keys.keys() & KEYS[provider]):
        pytest.skip(f"no key for {provider}")
    for name in names:
        monkeypatch.setenv(name, real_keys[name])
    case(get_model(provider), lambda *lines: None)

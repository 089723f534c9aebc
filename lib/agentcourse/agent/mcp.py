"""A synchronous MCP client that stays connected from one notebook cell to the next."""

import atexit
import json
import os
import re
import sys
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from agentcourse.agent.tool import Tool
from agentcourse.errors import CourseError
from agentcourse.files import read_text
from agentcourse.models.messages import Json
from agentcourse.models.schema import tidy
from agentcourse.plumbing.settings import redact, setting
from agentcourse.threads import wait_for

LONGEST_CALL = 4 * 3600  # seconds, however much progress a server reports


class Servers:
    """Connect to an `mcp.json`, or to a dict whose values are its entries or in-process servers."""

    def __init__(self, config: str | Path | Mapping[str, Any], timeout: float = 60) -> None:
        self.timeout = timeout
        self.tools: list[Tool] = []
        self.clients: dict[str, Client] = {}
        self._open = ExitStack()
        # The SDK is async, so its event loop lives on a thread of its own.
        self._portal = self._open.enter_context(start_blocking_portal())
        atexit.register(self.close)
        try:
            listed = [(name, each) for name, entry in _entries(config).items() for each in self._connect(name, entry)]
        except BaseException:
            self.close()
            raise
        names = [each.name for _, each in listed]
        for server, each in listed:
            name = _portable(each.name if names.count(each.name) == 1 else f"{server}_{each.name}", self.tools)
            function = partial(self.call, server, each.name)
            self.tools.append(Tool(name, (each.description or "").strip(), _parameters(each.input_schema), function))

    def call(self, server: str, tool: str, /, **arguments: Any) -> str:
        result = self._ask(server, lambda client, alive: client.call_tool(tool, arguments, progress_callback=alive))
        text = _with_data("\n".join(map(_text, result.content)), result.structured_content)
        if result.is_error:
            raise CourseError(text)
        return text

    def read(self, server: str, uri: str) -> str:
        """Read a resource."""
        return "\n".join(map(_text, self._ask(server, lambda client, _: client.read_resource(uri)).contents))

    def prompt(self, server: str, name: str, /, **arguments: str) -> str:
        messages = self._ask(server, lambda client, _: client.get_prompt(name, arguments)).messages
        return "\n".join(_text(message.content) for message in messages)

    def close(self) -> None:
        atexit.unregister(self.close)
        self.clients.clear()
        self._open.close()

    def __enter__(self) -> "Servers":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _connect(self, name: str, entry: Any) -> list[Any]:
        # A real file: a kernel's stderr may have no descriptor for the server to inherit.
        stderr = self._open.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace"))  # noqa: SIM115
        try:
            session = self._portal.wrap_async_context_manager(self._session(entry, stderr))
            self.clients[name] = self._open.enter_context(session)
        except Exception as error:
            stderr.seek(0)
            said = stderr.read()[-2000:]
            raise CourseError(redact(f"The MCP server {name!r} did not start: {_cause(error)}\n{said}")) from None
        found: list[Any] = []
        cursor = None
        while self.clients[name].server_capabilities.tools and len(found) < 10_000:
            page = self._ask(name, partial(_list_tools, cursor))
            found += page.tools
            if not page.tools or not (cursor := page.next_cursor):
                break
        return found

    @asynccontextmanager
    async def _session(self, entry: Any, stderr: Any) -> AsyncIterator[Client]:
        with anyio.fail_after(self.timeout) as starting:
            async with Client(_transport(entry, stderr)) as client:
                starting.deadline = float("inf")
                yield client

    def _ask(self, server: str, question: Callable[[Client, Any], Any]) -> Any:
        if server not in self.clients:
            raise CourseError(f"The MCP server {server!r} is not connected.")

        async def ask() -> Any:
            with anyio.fail_after(LONGEST_CALL), anyio.fail_after(self.timeout) as silence:

                async def alive(*progress: object, **named: object) -> None:
                    silence.deadline = anyio.current_time() + self.timeout

                return await question(self.clients[server], alive)

        try:
            return wait_for(self._portal.start_task_soon(ask))
        except Exception as error:
            raise CourseError(redact(f"The MCP server {server!r} failed: {_cause(error)}")) from None


def _list_tools(cursor: str | None, client: Client, _: object) -> Any:
    return client.list_tools(cursor=cursor)


def _entries(config: str | Path | Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(config, Mapping):
        try:
            config = json.loads(read_text(Path(config)))
        except json.JSONDecodeError as error:
            raise CourseError(f"{config} is not valid JSON: {error}.") from None
        if not isinstance(config, dict) or not isinstance(config.get("mcpServers"), dict):
            raise CourseError('The file needs an "mcpServers" object, with one entry for each server.')
    entries = config.get("mcpServers", config)
    return {name: entry for name, entry in entries.items() if not (isinstance(entry, dict) and entry.get("disabled"))}


def _transport(entry: Any, stderr: Any) -> Any:
    if not isinstance(entry, dict):
        return entry
    if entry.get("type") == "sse":
        raise CourseError("the old SSE transport is not supported; use the server's streamable HTTP address")
    if "url" in entry:
        return _http(_expand(entry["url"]), {key: _expand(value) for key, value in entry.get("headers", {}).items()})
    if "command" not in entry:
        raise CourseError('its entry needs a "command" or a "url"')
    # The server inherits only a few harmless variables. It gets a key only if the entry names it.
    env = {key: _expand(value) for key, value in entry.get("env", {}).items()}
    env.setdefault("PATH", os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]))
    command = sys.executable if entry["command"] == "python" else _expand(entry["command"])
    arguments = [_expand(each) for each in entry.get("args", [])]
    return stdio_client(StdioServerParameters(command=command, args=arguments, env=env, cwd=entry.get("cwd")), stderr)


@asynccontextmanager
async def _http(url: str, headers: dict[str, str]) -> AsyncIterator[Any]:
    async with (
        httpx2.AsyncClient(headers=headers, timeout=None) as client,  # `Servers` sets the deadlines
        streamable_http_client(url, http_client=client) as streams,
    ):
        yield streams


def _expand(value: Any) -> str:
    """Fill in ${NAME} and ${NAME:-default} as Claude Code does, and ${env:NAME} as Cursor does."""

    def fill(match: re.Match[str]) -> str:
        found = str(Path.cwd()) if match[1] == "workspaceFolder" else setting(match[1])
        if not found and match[2] is None:
            raise CourseError(f"it needs the setting {match[1]}")
        return found or match[2]

    return re.sub(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}", fill, str(value))


def _portable(name: str, taken: list[Tool]) -> str:
    """A name that every provider accepts, and that no other tool has."""
    base = re.sub(r"[^A-Za-z0-9_-]|^(?![A-Za-z_])", "_", name)[:60]
    names = {each.name for each in taken}
    return next(each for each in (base, *(f"{base}_{n}" for n in range(2, len(names) + 3))) if each not in names)


def _parameters(schema: Json) -> Json:
    try:
        return {"properties": {}, **tidy(schema)}
    except CourseError:
        return schema  # it refers to itself or to another document, so it stays as the server wrote it


def _text(block: Any) -> str:
    if getattr(block, "type", "") == "resource_link":
        return " ".join(filter(None, [f"[{block.title or block.name}]({block.uri})", block.description]))
    block = getattr(block, "resource", block)
    return str(getattr(block, "text", f"[{getattr(block, 'mime_type', None) or 'binary'} content, not shown]"))


def _with_data(text: str, data: Any) -> str:
    """A result's text, and its structured form if that says more. Most servers send the same thing both ways."""
    if data is None or (text.strip() and _is_told(data, _pairs(text))):
        return text
    return f"{text}\n{json.dumps(data, ensure_ascii=False)}".strip()


def _is_told(data: Any, told: set[object]) -> bool:
    if isinstance(data, dict | list):
        return all(_is_told(each, told) for each in (data.values() if isinstance(data, dict) else data))
    forms = (str(data), json.dumps(data), json.dumps(data, ensure_ascii=False))
    return data is None or any(_pairs(form) <= told for form in forms)


def _pairs(text: str) -> set[object]:
    """Each word or mark, alone and with the next. A value is looked up in these without reading the text again."""
    words = re.findall(r"\w+(?:[.-]\w+)*|\S", text)
    return {*words, *pairwise(words)}


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return "it did not answer in time" if isinstance(error, TimeoutError) else str(error) or type(error).__name__

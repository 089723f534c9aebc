"""One llama.cpp server on loopback, shared by every kernel. It stops when its last user has gone."""

import json
import os
import secrets
import subprocess
import sys
import time
from pathlib import Path

import psutil
from filelock import FileLock

from agentcourse.errors import ModelError
from agentcourse.files import read_text, write_text
from agentcourse.models.messages import Json, digest
from agentcourse.models.weights import CONVERTED, READY, cache_folder, fetch_weights
from agentcourse.plumbing.settings import KEY_NAMES, log
from agentcourse.threads import Cancelled, sleep


def connect(window: int) -> Json:
    """Return the server's `url` and `key`, after starting it if nobody else has."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(cache_folder() / "engine.lock"):
        weights = fetch_weights()
        folder = cache_folder() / f"engine-{digest(str(weights), window)[:8]}"
        folder.mkdir(mode=0o700, exist_ok=True)
        write_text(folder / f"{os.getpid()}.user", json.dumps(_identity()))
        address = folder / "address.json"
        if not _alive(address):
            _start(weights, window, folder)
        return dict(json.loads(read_text(address)))


def _identity() -> Json:
    return {"pid": os.getpid(), "born": psutil.Process().create_time()}


def _alive(note: Path) -> bool:
    try:
        noted = json.loads(note.read_bytes())
        process = psutil.Process(noted["pid"])
        # Process ids are reused, so the start time must match too.
        return bool(abs(process.create_time() - noted["born"]) < 2 and process.status() != psutil.STATUS_ZOMBIE)
    except (OSError, psutil.Error):
        return False


def _start(weights: Path, window: int, folder: Path) -> None:
    log.info("Starting the embedded model.")
    command = [sys.executable, "-m", "agentcourse.models.engine", str(weights), str(window), str(folder)]
    environment = {name: value for name, value in os.environ.items() if name not in KEY_NAMES}
    with (folder / "log.txt").open("wb") as output:
        # A session of its own, so that interrupting one kernel does not stop the server under the others.
        server = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=environment, start_new_session=True
        )
    try:
        while not _alive(folder / "address.json"):
            if server.poll() is not None:
                said = (folder / "log.txt").read_text(errors="replace")[-600:]
                raise ModelError(
                    "unavailable",
                    f"The embedded model did not start. It needs 4 GB of free memory; if {weights} is damaged, "
                    f"delete it. Its last words:\n{said}",
                )
            sleep(0.1)
    except (KeyboardInterrupt, Cancelled):
        server.kill()
        raise


def _serve(weights: Path, window: int, folder: Path) -> None:
    import xllamacpp

    key = secrets.token_hex(16)  # without one, any web page in your browser could use the port
    params = xllamacpp.CommonParams()
    params.model.path = str(weights)
    params.hostnames, params.port, params.api_keys, params.ui = ["127.0.0.1"], 0, [key], False
    params.n_ctx, params.n_parallel, params.cache_ram_mib, params.verbosity = window, 1, 1024, 1
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = psutil.cpu_count(logical=False) or 2
    params.sampling.temp = 0  # for clients that send no temperature
    # The weights are repacked for the CPU as they load. Mapping the file as well would double the memory.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    if weights.name in (READY[1], CONVERTED):
        params.chat_template = read_text(Path(__file__).with_name("smollm3.jinja"))
    server = xllamacpp.Server(params)
    write_text(folder / "address.json", json.dumps({"url": server.listening_address, "key": key, **_identity()}))
    while True:
        time.sleep(2)
        with FileLock(folder.parent / "engine.lock"):
            for note in folder.glob("*.user"):
                if not _alive(note):
                    note.unlink()
            if not any(folder.glob("*.user")):
                (folder / "address.json").unlink(missing_ok=True)
                os._exit(0)  # llama.cpp's own shutdown would wait for a reply that nobody wants


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))

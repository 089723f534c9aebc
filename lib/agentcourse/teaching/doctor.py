"""Say which model will answer, where its key came from, and what to fix."""

import shutil

from agentcourse.agent.sandbox import sandbox_works
from agentcourse.errors import CourseError
from agentcourse.models import get_model, meter
from agentcourse.models.choose import PROVIDERS, describe_model, rehearsal_folder
from agentcourse.models.local import Local
from agentcourse.models.weights import find_weights
from agentcourse.plumbing.settings import KEYS, env_file, key_name, setting
from agentcourse.verify import supports


def doctor(live: bool = False) -> bool:
    """Print the state of things, and return whether the course can run. `live` sends each model a tiny request."""
    model = get_model()
    print(describe_model(model))
    if "compatible:" in model.name:
        print(f"Context window: {model.window:,} tokens. Some lessons need 8,192.")
    print(f"Settings file: {env_file() or 'none (the menu of lesson 00 makes one, or write a .env yourself)'}")
    print(f"Recordings: {setting('COURSE_RECORDINGS', 'the bundled ones, in front of the embedded model')}")
    print(f"Embedded model: {find_weights() or 'not downloaded; it is fetched when a request has no recording'}")
    print(f"Sandbox: {'bubblewrap works' if sandbox_works() else 'none; shell tools rely on your approval'}")
    print(f"git: {'found' if shutil.which('git') else 'missing; only repository sources need it'}")
    healthy = True
    for name in model.name.split(","):
        provider = name.partition(":")[0]
        if provider in PROVIDERS and not key_name(provider):
            print(f"To fix: put {KEYS[provider][-1]} in .env, or set COURSE_MODEL=local.")
            healthy = False
        elif provider == "replay" and (folder := rehearsal_folder()) and not any(folder.glob("*.jsonl")):
            print(f"To fix: {folder} holds no rehearsal. Run `course rehearse`, or correct COURSE_RECORDINGS.")
            healthy = False
        elif live and provider != "replay":
            try:
                with meter() as used:
                    get_model(name).parts()[0].chat("Say OK.", max_tokens=100)
                    if provider == "local":  # its checker is a download too
                        supports(Local(), "The light is on.", "It is lit.")
                print(f"{name} answered: {used.usage}")
            except CourseError as error:
                print(f"To fix: {error}")
                healthy = False
    return healthy

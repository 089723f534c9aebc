"""`post_image.png`: by Gemini or OpenAI on request, and otherwise a title card drawn here."""

import base64
import io
import textwrap
from pathlib import Path
from typing import Any

from agentcourse.errors import CourseError
from agentcourse.files import read_text, set_aside
from agentcourse.models import Usage
from agentcourse.models.choose import IMAGE_MODELS, PROVIDERS
from agentcourse.models.meter import check_limits, count, reserve
from agentcourse.plumbing.settings import log
from agentcourse.writing.brief import read_guideline
from agentcourse.writing.profiles import load_profile

IMAGE_PRICE = 0.25  # dollars counted towards the spending cap for one image, on the high side


def make_image(folder: str | Path, profile: str | Path = "linkedin", by: str = "card") -> Path:
    style = load_profile(profile)
    if by == "card":
        picture = title_card(
            read_guideline(read_text(Path(folder) / "guideline.md"), style.rules).topic, style.rules.colours
        )
    elif by in IMAGE_MODELS:
        branding, post = style.files.get("branding", ""), read_text(Path(folder) / "post.md")
        picture = generate(by, f"Illustrate this post, with no words in the picture.\n\n{branding}\n\n{post}")
    else:
        raise CourseError(f"An image is made by card, {' or '.join(IMAGE_MODELS)}, not by {by!r}.")
    path = Path(folder) / "post_image.png"
    set_aside(path, picture)
    path.write_bytes(picture)
    log.info(f"Saved {path.name}: {'a title card, drawn without a model' if by == 'card' else f'made by {by}'}.")
    return path


def title_card(title: str, colours: dict[str, str]) -> bytes:
    from matplotlib.figure import Figure
    from matplotlib.patches import Rectangle

    lines = textwrap.wrap(title, 34, max_lines=6, placeholder="…")
    figure = Figure(figsize=(12, 6.28), dpi=100, facecolor=colours.get("background", "white"))
    figure.add_artist(Rectangle((0.07, 0.25), 0.008, 0.5, color=colours.get("accent", "grey")))
    style: dict[str, Any] = {"color": colours.get("text", "black"), "size": 34, "weight": "bold", "linespacing": 1.4}
    figure.text(0.11, 0.5, "\n".join(lines), va="center", parse_math=False, **style)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", metadata={"Software": None})
    return picture.getvalue()


def generate(provider: str, prompt: str) -> bytes:
    from PIL import Image

    adapter: Any = PROVIDERS[provider][0](IMAGE_MODELS[provider])
    check_limits()
    with reserve(IMAGE_PRICE):
        try:
            if provider == "openai":
                data = adapter.client.images.generate(model=adapter.model_id, prompt=prompt).data[0].b64_json
            else:
                made = adapter.client.interactions.create(model=adapter.model_id, input=prompt, store=False)
                data = made.output_image and made.output_image.data
        except CourseError:
            raise
        except Exception as error:
            raise adapter.diagnose(error)[0] from None
        count(Usage(cost=IMAGE_PRICE, calls=1))
    if not data:
        raise CourseError(f"{adapter.name} sent no image. Try again, or use --image card.")
    picture = io.BytesIO()
    Image.open(io.BytesIO(base64.b64decode(data))).save(picture, format="PNG")  # Gemini may send a JPEG
    return picture.getvalue()

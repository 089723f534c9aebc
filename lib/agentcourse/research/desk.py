"""The desk that researchers share. It saves each plan and answer at once, so an interrupted run resumes."""

import json

from pydantic import TypeAdapter

from agentcourse.errors import CourseError, ModelError
from agentcourse.models import Model
from agentcourse.models.messages import digest
from agentcourse.research.brief import is_question
from agentcourse.research.library import Document, Library
from agentcourse.research.planner import plan_questions
from agentcourse.research.points import support
from agentcourse.research.researcher import Answer, investigate
from agentcourse.research.sources import Source, fill
from agentcourse.settings import log
from agentcourse.tracing import span

ANSWER = TypeAdapter(Answer)
METHOD = 2  # raise it when `support` picks other quotes, so that saved ones are found afresh


class Desk:
    def __init__(self, model: Model, library: Library, sources: list[Source]) -> None:
        self.model, self.library = model, library
        self.searchable = [source for source in sources if type(source).search is not Source.search]
        self.failures: list[ModelError] = []
        fill(library, sources)
        library.add(Document(**json.loads(video)) for video in library.notes("video:"))
        if not library.sources() and not self.searchable:
            problems = " ".join(problem for source in sources for problem in source.problems[:3])
            raise CourseError(f"The sources hold no text that can be read. {problems}".strip())
        log.info(f"Documents read: {len(library.sources())}. Researching.")
        # A saved answer holds only while the model and the sources stay the same.
        self.setting = digest(model.name, library.contents(), [type(source).__name__ for source in self.searchable])

    def plan(self, topic: str) -> list[str]:
        key = f"plan:{digest(self.model.name, topic)}"
        if not self.library.notes(key):
            glimpse = "\n\n".join(map(str, self.library.search(topic)))
            self.library.note(key, json.dumps(plan_questions(self.model, topic, glimpse)))
        return list(json.loads(self.library.notes(key)[0]))

    def answer(self, question: str, budget: int, topic: str) -> Answer:
        topic = "" if is_question(question) else topic  # a question names its own subject
        key = f"answer:{digest(self.setting, [question, topic, METHOD] if topic else question)}"
        if saved := self.library.notes(key):
            return ANSWER.validate_json(saved[0])
        trouble: list[str] = []

        def gather(query: str) -> None:
            for source in self.searchable:
                try:
                    self.library.add(source.search(query))
                except ModelError:
                    raise
                except CourseError as error:
                    trouble.append(str(error))
                    source.problems.append(str(error))

        fetch = gather if self.searchable else None
        try:
            with span("invoke_agent researcher", lambda: {"course.question": question}):
                if is_question(question):
                    found = investigate(self.model, question, self.library, fetch, budget)
                else:
                    found = support(self.model, question, self.library, fetch, topic)
        except ModelError as error:
            self.failures.append(error)
            return Answer(question, gap=f"Its researcher stopped: {error}")
        if trouble and not found.text:  # not saved, so that the next run searches again
            found.gap = trouble[0]
        else:
            self.library.note(key, ANSWER.dump_json(found).decode())
        return found

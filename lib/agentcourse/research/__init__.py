"""Research whose every citation can be checked."""

from agentcourse.research.brief import Brief, read_brief
from agentcourse.research.library import Document, Library, Passage
from agentcourse.research.planner import SearchPlan, plan_searches
from agentcourse.research.report import Report
from agentcourse.research.run import research
from agentcourse.research.sources import Source, open_library

__all__ = [
    "Brief",
    "Document",
    "Library",
    "Passage",
    "Report",
    "SearchPlan",
    "Source",
    "open_library",
    "plan_searches",
    "read_brief",
    "research",
]

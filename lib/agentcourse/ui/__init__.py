"""Transcripts, charts and widgets for notebooks."""

from agentcourse.ui.charts import diagram, plot_context, plot_scores
from agentcourse.ui.html import table

__all__ = ["diagram", "plot_context", "plot_scores", "table"]

"""Measuring: the scoreboard, a labelled dataset, a judge and its metrics."""

"""Run cases, several times if you like, and say how far the score can be trusted."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, pvariance
from typing import Any

from agentcourse.agent import Agent, Run
from agentcourse.agent.bridge import awaited
from agentcourse.errors import CourseError, ModelError
from agentcourse.evals.cases import Case
from agentcourse.models import Usage, meter
from agentcourse.models.base import resampled
from agentcourse.plumbing.settings import log
from agentcourse.threads import parallel

Z = 1.96  # standard errors in a 95% interval


@dataclass(frozen=True)
class Trial:
    """One run of one case."""

    case: Case
    result: Any  # the run, or what the function returned; None if it raised a ModelError
    failures: list[str]
    outage: str  # why this trial is unscored
    usage: Usage

    @property
    def passed(self) -> bool | None:
        return None if self.outage else not self.failures


@dataclass(frozen=True)
class Comparison:
    """Two versions on the same cases."""

    difference: float  # in the share that passes, on the cases that both versions have a score for
    interval: tuple[float, float]
    fixed: list[Case]
    broken: list[Case]

    @property
    def verdict(self) -> str:
        return "better" if self.interval[0] > 0 else "worse" if self.interval[1] < 0 else "cannot tell"

    def __repr__(self) -> str:
        change = "{:+.0%} ({:+.0%} to {:+.0%})".format(self.difference, *self.interval)
        return f"{change}, {len(self.fixed)} fixed and {len(self.broken)} broken: {self.verdict}"


@dataclass(frozen=True)
class Results:
    """Every trial of one system, with its pass rate and how far that can be trusted."""

    name: str
    by_case: list[list[Trial]]

    @property
    def trials(self) -> list[Trial]:
        return [trial for trials in self.by_case for trial in trials]

    @property
    def usage(self) -> Usage:
        return sum((trial.usage for trial in self.trials), Usage())

    @property
    def unscored(self) -> int:
        return sum(trial.passed is None for trial in self.trials)

    @property
    def rate(self) -> float:
        """The share that passes, with each case counting once. With nothing scored it is NaN, and passes no gate."""
        return fmean(self._rates()) if self._rates() else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval. It counts cases, since more trials of one case say nothing about the others."""
        if not (n := len(self._rates())):
            return 0.0, 1.0
        middle = (self.rate * n + Z**2 / 2) / (n + Z**2)
        half = Z * math.sqrt(self.rate * (1 - self.rate) * n + Z**2 / 4) / (n + Z**2)
        return max(0.0, middle - half), min(1.0, middle + half)

    def against(self, before: "Results") -> Comparison:
        """Compare with another version case by case, so that a hard case weighs on neither."""
        if [each[0].case.input for each in self.by_case] != [each[0].case.input for each in before.by_case]:
            raise CourseError("Two versions can be compared only on the same cases, in the same order.")
        pairs = zip(self.by_case, before.by_case, strict=True)
        changes = [(new[0].case, change) for new, old in pairs if not math.isnan(change := _rate(new) - _rate(old))]
        if not changes:
            raise CourseError("No case has a score in both versions, so there is nothing to compare.")
        # Two made-up wins and two losses, or a few cases that agree would look certain. Now it takes six.
        padded = [change for _, change in changes] + [1, 1, -1, -1]
        middle, half = fmean(padded), Z * math.sqrt(pvariance(padded) / (len(padded) - 1))
        fixed, broken = ([case for case, change in changes if sign * change > 0] for sign in (1, -1))
        return Comparison(fmean(padded[:-4]), (max(-1, middle - half), min(1, middle + half)), fixed, broken)

    def rows(self) -> list[dict[str, Any]]:
        """One row for each case, for `table`."""
        return [
            {
                "case": trials[0].case.input,
                "passed": f"{sum(bool(each.passed) for each in trials)} of {sum(not each.outage for each in trials)}",
                "wanted": "; ".join(dict.fromkeys(name for each in trials for name in each.failures)),
            }
            for trials in self.by_case
        ]

    def _rates(self) -> list[float]:
        return [rate for trials in self.by_case if not math.isnan(rate := _rate(trials))]

    def __repr__(self) -> str:
        score = "{:.0%} pass ({:.0%} to {:.0%})".format(self.rate, *self.interval) if self._rates() else "no score"
        counts = f"{len(self.by_case)} cases, {len(self.trials)} trials, {self.unscored} unscored"
        return f"{self.name}: {score}, {counts}, {self.usage.tokens:,} tokens"


def evaluate(
    system: Agent | Callable[[Any], Any], cases: Sequence[Case], *, trials: int = 1, name: str = "", workers: int = 4
) -> Results:
    """Run an agent, or any function of a case's input, on every case. A trial that meets an outage is unscored."""
    if not cases or not all(isinstance(case, Case) for case in cases) or trials < 1:
        raise CourseError("An evaluation needs a list of one or more Case objects, and at least one trial.")
    jobs = [(case, number) for case in cases for number in range(trials)]
    done = parallel(lambda job: _trial(system, *job), jobs, workers, name or "Trials")
    if outages := [trial.outage for trial in done if trial.outage]:
        log.warning(f"{len(outages)} of {len(done)} trials are unscored. {outages[0]}")
    by_case = [done[start : start + trials] for start in range(0, len(done), trials)]
    return Results(name or getattr(system, "name", "system"), by_case)


def _trial(system: Agent | Callable[[Any], Any], case: Case, number: int) -> Trial:
    # The meter hears of an outage wherever it strikes: in a subagent, in a judge, or behind an empty answer.
    with meter() as used:
        try:
            with resampled(number):
                if isinstance(system, Agent):
                    result = system.run(case.input, context=case.context)
                else:
                    result = awaited(system(case.input))
        except ModelError as error:
            return Trial(case, None, [] if error.is_outage else [str(error)], str(error) * error.is_outage, used.usage)
        usage = used.usage  # a judge's tokens are not the system's
        try:
            failures = [] if used.outage else _failures(case, result)
        except ModelError as error:  # a judge that gave no verdict says nothing about the system
            return Trial(case, result, [], str(error), usage)
    return Trial(case, result, failures, used.outage, usage)


def _failures(case: Case, result: Any) -> list[str]:
    if isinstance(result, Run) and result.stop_reason not in ("done", "paused"):
        return [f"it stopped with {result.stop_reason}"]
    failures = []
    for check in case.checks:
        name = getattr(check, "name", None) or getattr(check, "__name__", "a check")
        try:
            if not awaited(check(result)):
                failures.append(name)
        except CourseError:
            raise
        except Exception as error:  # an odd result can trip a check, and must not cost the other trials
            failures.append(f"{name} raised {type(error).__name__}: {error}")
    return failures


def _rate(trials: list[Trial]) -> float:
    scored = [bool(trial.passed) for trial in trials if not trial.outage]
    return fmean(scored) if scored else math.nan

"""The other readings of the dissertation's methods. Each changes one choice of the main reading.

A reading contradicts nothing that the source states, and it fills sine waves well. The two tests are the same for the
proposed methods and for their rivals.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from gapcast.imputers import IMPUTERS
from gapcast.imputers.em import mean_of_draws
from gapcast.imputers.wdc import FLANKS
from gapcast.study.dissertation.wins import counting_wdc


class Change(NamedTuple):
    choice: str
    option: str
    arguments: dict[str, Any]


REFERENCES = "WDC's references"
WDC_REACH = 2 * max(FLANKS) + 1
AMONG_DRAWS = {
    "em": partial(mean_of_draws, IMPUTERS["em-random"]),
    "regem": partial(mean_of_draws, IMPUTERS["regem-random"]),
    "em-random": partial(IMPUTERS["em-random"], drawn=True),
    "regem-random": partial(IMPUTERS["regem-random"], drawn=True),
}
# The arguments go to the fill; "fill" puts another function in its place.
FILL_CHANGES = {
    "wdc": [
        Change(REFERENCES, "separate segments", {"separate": True}),
        Change(REFERENCES, "complete windows only", {"complete": True}),
        Change(REFERENCES, "separate and complete", {"separate": True, "complete": True}),
        Change("WDC's sizes", "not corrected for luck", {"correct_for_luck": False}),
    ],
    "spline": [Change("the spline's ends", "extrapolated", {"extrapolate": True})],
    "mi": [
        Change("MI's answer", "one draw", {"draws": 1}),
        Change("MI's windows", "separate segments", {"separate": True}),
        Change("MI's windows", "as wide as WDC's", {"width": WDC_REACH}),
    ],
    "ocsfcm": [Change("OCSFCM's windows", "separate segments", {"separate": True})],
    "em": [
        Change("EM's selection", "among draws", {"fill": AMONG_DRAWS["em"]}),
        Change("EM's windows", "as wide as WDC's", {"width": WDC_REACH}),
    ],
}
# The arguments go to `run_ensemble`.
TRAINING_CHANGES = [
    Change("EM's selection", "among draws", {"fills": AMONG_DRAWS}),
    Change("the networks' scale", "fixed", {"units": (2,)}),
]
# The arguments go to `judge_ensemble`: another threshold needs no new training.
THRESHOLD_CHANGES = [
    Change("GASEN's threshold", "halved", {"rule": "GASEN, threshold 0.5/N"}),
    Change("GASEN's threshold", "doubled", {"rule": "GASEN, threshold 2/N"}),
]


class Variant(NamedTuple):
    """A fill under one reading."""

    method: str
    choices: dict[str, str]
    arguments: dict[str, Any]

    @property
    def name(self) -> str:
        """The method's own name under its main reading, and else the change."""
        return ", ".join(f"{choice}: {option}" for choice, option in self.choices.items()) or self.method

    def function(self) -> Callable[..., Any]:
        """Under the main reading it is the main study's own function, so that the two share their trials."""
        if "fill" in self.arguments:
            return self.arguments["fill"]
        fill = counting_wdc if self.method == "wdc" else IMPUTERS[self.method]
        return partial(fill, **self.arguments) if self.arguments else fill


def variants(method: str) -> list[Variant]:
    """The main reading, and then each change."""
    others = [Variant(method, {choice: option}, arguments) for choice, option, arguments in FILL_CHANGES[method]]
    return [Variant(method, {}, {}), *others]

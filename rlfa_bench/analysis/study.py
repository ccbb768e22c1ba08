"""The study format: a grid, and what is claimed and observed on it. See docs/studies.md."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag

from rlfa_bench.analysis.rates import Average
from rlfa_bench.analysis.verdicts import TOLERANCE, Bound

Expression = str
Names = Annotated[list[str], BeforeValidator(lambda one: one if isinstance(one, list) else [one])]
Role = Literal["claim", "control", "observation"]


class _Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )


class Check(_Strict):
    """What every kind of check says: which quantity, on which cells, along which axis."""

    metric: Names = Field(min_length=1)
    title: str = ""
    source: str = ""
    arms: Names = []
    controls: Names = []
    only: Expression = "true"
    assumes: Names = []
    axis: Expression = "size"
    along: Names = []
    average: Average = "geometric"
    figure: str = ""
    panels: Names | None = None
    scale: Literal["log", "linear"] = "log"
    mark: Expression | None = None


class RateCheck(Check):
    exponent: Expression | None = None
    log_power: Expression = "0"
    bound: Bound = "upper"
    tolerance: float = Field(default=TOLERANCE, gt=0)
    within: float | None = Field(default=None, gt=0)
    half_width: float | None = Field(default=None, gt=0)
    no_learning: float | None = None
    fit: bool = True
    fit_where: Expression = "true"
    one_seed: bool = False
    slopes_against: Expression | None = None


class InequalityCheck(Check):
    at_most: Expression
    slack: float = Field(1e-9, ge=0)


class ComparisonCheck(Check):
    against: str
    reach: list[Annotated[float, Field(gt=0)]] = []


def _kind(check: Any) -> str:
    keys = check if isinstance(check, dict) else getattr(check, "__dict__", {})
    return "inequality" if "at_most" in keys else "comparison" if "against" in keys else "rate"


AnyCheck = Annotated[
    Annotated[RateCheck, Tag("rate")]
    | Annotated[InequalityCheck, Tag("inequality")]
    | Annotated[ComparisonCheck, Tag("comparison")],
    Discriminator(_kind),
]


class Arm(_Strict):
    """Overrides, as on the command line. Each combination of the grid's values is a cell."""

    set: dict[str, Any] = {}
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}


class Arms(Arm):
    arms: dict[str, Arm] = {}


class Study(Arms):
    format: Literal[1] = 1
    title: str = ""
    about: str = ""
    quick: Arms = Arms()
    claims: list[AnyCheck] = []
    observations: list[AnyCheck] = []

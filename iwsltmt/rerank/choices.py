"""The methods and their settings. Commands import this without loading NumPy."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from iwsltmt.core.errors import UserError, require_choice

GROUPS = ("links", "pairs", "bigrams", "context")
ADDED = ("ibm1", "length-ratio", "posteriors")
PAIRINGS = ("best", "all")
BACKGROUNDS = ("first", "oracle")
LIKELIHOODS = ("bleu", "oracle")
OPTIMIZERS = ("mert", "mira")
CONSENSUS_METHODS = ("median", "set-median", "mbr")
#: How many candidates a system reranks, unless it says otherwise.
NBEST = 100
#: A system replaces a simpler one only if it gains this much BLEU on dev.
MARGIN = 0.2
#: Lists are made for at most this many source words of a training corpus.
HELD_OUT_WORDS = 300_000


def require_range(name: str, value: float, lowest: float, highest: float) -> None:
    """Refuse a setting outside its bounds, or one that is not a number."""
    if not lowest <= value <= highest:
        raise UserError(f"expected {name} from {lowest:g} to {highest:g}, found {value}")


@dataclass(frozen=True)
class SvmSettings:
    #: The groups of sparse features. None means all for which there are inputs.
    sparse: Sequence[str] | None = None
    #: Set the `best` candidate against the rest, or take `all` ordered pairs.
    pairs: str = "best"
    #: Pegasos's lambda. With None it is chosen by cross-validation.
    soft_margin: float | None = None
    folds: int = 3
    #: Approximated BLEU takes each other sentence's `first` candidate, or its `oracle`.
    background: str = "first"

    def __post_init__(self) -> None:
        for group in self.sparse or ():
            require_choice("group of sparse features", group, GROUPS)
        require_choice("kind of pairs", self.pairs, PAIRINGS)
        require_choice("background", self.background, BACKGROUNDS)
        require_range("--folds", self.folds, 2, 100)
        if self.soft_margin is not None:
            require_range("--soft-margin", self.soft_margin, 1e-9, 1e3)


@dataclass(frozen=True)
class RankBoostSettings:
    rounds: int = 40
    #: The weight of a test list's own pairs, all together, against the labelled ones.
    unlabelled: float = 0.01

    def __post_init__(self) -> None:
        require_range("--rounds", self.rounds, 1, 10_000)
        require_range("--unlabelled", self.unlabelled, 0, 1e3)


@dataclass(frozen=True)
class LinearSettings:
    optimizer: str = "mira"

    def __post_init__(self) -> None:
        require_choice("optimiser", self.optimizer, OPTIMIZERS)


@dataclass(frozen=True)
class BayesSettings:
    samples: int = 1000
    #: A larger one gives the prior more say.
    delta: float = 4.0
    #: That of the Gaussian prior, around weights whose sizes sum to 1.
    variance: float = 0.01
    #: What makes weights likely: the `bleu` of their choices, or the `oracle` candidates' share.
    likelihood: str = "bleu"

    def __post_init__(self) -> None:
        require_choice("likelihood", self.likelihood, LIKELIHOODS)
        require_range("--samples", self.samples, 1, 100_000)
        require_range("--delta", self.delta, 1e-3, 1e6)
        require_range("--variance", self.variance, 1e-9, 1e6)


SETTINGS: dict[str, Any] = {
    "svm": SvmSettings,
    "rankboost": RankBoostSettings,
    "linear": LinearSettings,
    "bayes": BayesSettings,
}


def method_settings(method: str, options: Mapping[str, Any]) -> Any:
    """Return a method's settings. The options of another method are refused, not ignored."""
    require_choice("method", method, SETTINGS)
    known = [field.name.replace("_", "-") for field in dataclasses.fields(SETTINGS[method])]
    for name in (name.replace("_", "-") for name in options):
        if name not in known:
            raise UserError(f"the method {method} has no --{name}; it takes --{', --'.join(known)}")
    return SETTINGS[method](**options)

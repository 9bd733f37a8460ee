"""The recipes, and the variables that they take."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from iwsltmt.core.errors import UserError
from iwsltmt.text.schemes.registry import find_scheme

_PACKAGE = Path(__file__).parents[1]
#: Installed, the recipes are inside the package; in a checkout, beside it.
RECIPES = _PACKAGE / "recipes" if (_PACKAGE / "recipes").is_dir() else _PACKAGE.parent / "recipes"
#: The values of INPUT that need DATA to have dev.plf and test.plf.
LATTICE_INPUTS = ("lattice", "confusion")

_PATH = ".+"
_NAME = "[A-Za-z0-9-]+"
_LANGUAGE = "[A-Za-z][A-Za-z0-9_-]*"


class Variable(NamedTuple):
    """A variable, and a pattern for its values. One that is not given has its recipe's default."""

    usage: str
    summary: str
    pattern: str = _PATH
    required: bool = False

    @property
    def is_path(self) -> bool:
        return self.pattern == _PATH


VARIABLES = {
    "DATA": Variable(
        "DIR", "Raw train, dev and test files ending in .SRC and .TGT.", required=True
    ),
    "SRC": Variable("CODE", "The source language, such as it.", _LANGUAGE, required=True),
    "TGT": Variable("CODE", "The target language, such as en.", _LANGUAGE, required=True),
    "WORK": Variable("DIR", "Where the run's files go.", required=True),
    "SCHEME": Variable("NAME", "The source's scheme, in place of its language's default.", _NAME),
    "TARGET_SCHEME": Variable("NAME", "The target's scheme; one that `restore` undoes.", _NAME),
    "PLACEHOLDERS": Variable(
        "KIND", "Placeholders for `numbers`, or for `dates` and numbers.", "no|numbers|dates"
    ),
    "STRIP": Variable("SIDE", "Strips punctuation from the `source` or `both`.", "no|source|both"),
    "APPROXIMATE": Variable(
        "yes|no", "Translate unknown words as their relatives, if the scheme has any.", "yes|no"
    ),
    "ALIGNER": Variable(
        "NAME,...",
        "Models of `align`. Several give a combined table.",
        "[a-z0-9-]+([ ,][a-z0-9-]+)*",
    ),
    "DECODER": Variable("NAME", "The model: `phrase`, `hiero` or `itg`.", "phrase|hiero|itg"),
    "INPUT": Variable(
        "KIND",
        "`text`, or a recogniser's best `speech`, `lattice` or `confusion` network.",
        "text|speech|lattice|confusion",
    ),
    "PRUNE": Variable(
        "BEAM",
        "Keeps a lattice's paths within this natural log of the best.",
        r"[0-9]{1,3}(\.[0-9]{1,3})?",
    ),
    "ORDER": Variable("1..10", "The language model's order.", "[1-9]|10"),
    "OPTIMIZER": Variable("mert|mira", "How weights are tuned.", "mert|mira"),
    "SEED": Variable("N", "Seeds the tuning.", "[0-9]{1,9}"),
    "FOLDS": Variable(
        "N", "Held-out folds of train that give a reranker lists; 0 for none.", "0|[2-9]|[1-9][0-9]"
    ),
    "GROUPS": Variable("2..8", "Clusters of dialogues, each with its language model.", "[2-8]"),
    "EFFORT": Variable("quick|full", "How much the recipe `best` tries.", "quick|full"),
    "SIZE": Variable(
        "N", "How much of POOL to take: pairs, words as 950000w, or 10%.", r"[0-9.]{1,12}[w%]?"
    ),
    "THREADS": Variable(
        "N", "Threads for each step. Results are the same for any.", "[1-9][0-9]{0,3}"
    ),
    "POOL": Variable("STEM", "More raw pairs to select from, in STEM.SRC and STEM.TGT."),
    "CLUSTER": Variable("slurm", "Runs each step as a job on a cluster.", "slurm"),
    "MEMORY": Variable("SIZE", "Memory for each job, such as 500M or 8G.", "[1-9][0-9]{0,6}[MGT]"),
    "SHARDS": Variable("N", "Jobs that share each decoding on a cluster.", "[1-9][0-9]{0,2}"),
    "LM": Variable("FILE", "Your own language model, over the tokens of WORK/tokens."),
    "ALIGNMENT": Variable("FILE", "Your own word links for WORK/tokens/train.*."),
    "TREEBANK": Variable("FILE", "CoNLL-U trees of the source language, to train a parser on."),
    "TARGET_TREEBANK": Variable("FILE", "The same for the target, for part-of-speech models."),
    "NER_DATA": Variable("FILE", "Source text with its names marked, as CoNLL or IOB2."),
    "NAMES": Variable("FILE", "Names and their translations: CC-CEDICT, or tab-separated."),
    "TRANSLIT": Variable("FILE", "Tab-separated pairs of names, to learn transliteration from."),
}


def recipe_names() -> list[str]:
    return sorted(path.parent.name for path in RECIPES.glob("*/Makefile"))


def check_variables(given: Mapping[str, object]) -> dict[str, str]:
    """Return every variable's value, which is empty if it was not given."""
    for name in given.keys() - VARIABLES.keys():
        raise UserError(f"recipes have no variable {name}; they take {', '.join(VARIABLES)}")
    values = {name: str(given.get(name, "")) for name in VARIABLES}
    for name, variable in VARIABLES.items():
        if (values[name] or variable.required) and not re.fullmatch(variable.pattern, values[name]):
            found = values[name] or "none"
            raise UserError(f"expected {name}={variable.usage}, found {found}. {variable.summary}")
    if values["SRC"] == values["TGT"]:
        raise UserError("SRC and TGT must differ, since they are the endings of the files")
    if values["ALIGNER"] and values["ALIGNMENT"]:
        raise UserError("ALIGNMENT takes the place of ALIGNER; give only one of the two")
    for name, needed in ("DECODER", "phrase"), ("PLACEHOLDERS", "no"):
        if values["INPUT"] in LATTICE_INPUTS and values[name] not in ("", needed):
            raise UserError(f"INPUT={values['INPUT']} needs {name}={needed}")
    scheme, kind = find_scheme(values["SRC"], values["SCHEME"] or None)
    if hasattr(kind, "relatives"):
        values["APPROXIMATE"] = values["APPROXIMATE"] or "yes"
    elif values["APPROXIMATE"] == "yes":
        raise UserError(
            f"APPROXIMATE=yes needs a scheme for Arabic or Turkish, or whole, not {scheme}"
        )
    find_scheme(values["TGT"], values["TARGET_SCHEME"] or None, target=True)
    return values

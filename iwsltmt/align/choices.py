"""The names that users choose among. Commands import this without loading NumPy."""

MODELS = ("ibm1", "diagonal", "hmm", "phrase-hmm", "ibm4", "stem-hmm")
DEFAULT_MODEL = "stem-hmm"

#: symal's ways of joining the best links of the two directions.
HEURISTICS = (
    "intersect",
    "union",
    "grow",
    "grow-final",
    "grow-final-and",
    "grow-diag",
    "grow-diag-final",
    "grow-diag-final-and",
    "srctotgt",
    "tgttosrc",
)
#: Keeps the links whose posteriors are high enough, and so needs a model.
POSTERIOR = "posterior"
SYMMETRIZATIONS = (POSTERIOR, *HEURISTICS)

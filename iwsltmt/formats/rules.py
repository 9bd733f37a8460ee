"""What Moses's tables of hierarchical rules have beyond phrase tables.

    ne [X][X] pas [X] ||| not [X][X] [X] ||| scores ||| 0-0 1-1 2-0

Each side ends in a label. Only the links tell which non-terminal of the source is which of the
target. The three rules of the glue grammar alone may have the label S.
"""

from iwsltmt.formats.moses_ini import INVERSION_GRAMMAR, MosesIni

LABEL, NON_TERMINAL = "[X]", "[X][X]"
GLUE_LABEL, GLUE_NON_TERMINAL = "[S]", "[X][S]"
MAX_NON_TERMINALS = 2

#: The sides, the same in both languages, of the glue rules that start, join and end a sentence.
GLUE_RULES = (
    ("<s>",),
    (GLUE_NON_TERMINAL, NON_TERMINAL),
    (GLUE_NON_TERMINAL, "</s>"),
)

GLUE_GRAMMAR = b"""\
<s> [X] ||| <s> [S] ||| 1 ||| 0-0 ||| 0 ||| |||
[X][S] </s> [X] ||| [X][S] </s> [S] ||| 1 ||| 0-0 1-1 ||| 0 ||| |||
[X][S] [X][X] [X] ||| [X][S] [X][X] [S] ||| 2.718 ||| 0-0 1-1 ||| 0 ||| |||
"""

#: The value of `[search-algorithm]` that asks for the chart decoder.
CHART = "3"
#: Our own kind of feature in a moses.ini: the height and the width of the blocks that are moved.
REORDERING_SIZE = "ReorderingSize"
#: The most words that a rule covers, unless `[max-chart-span]` says otherwise.
DEFAULT_SPAN = 20
#: The longest line of the chart decoder, as of Moses's glue grammar.
MAX_CHART_WORDS = 1000


def is_chart(ini: MosesIni) -> bool:
    return list(ini.sections.get("search-algorithm", [])) == [CHART]


def has_rules(ini: MosesIni) -> bool:
    """Tell whether a model's tables hold rules. An ITG's hold phrases, though it has a chart."""
    return is_chart(ini) and all(feature.kind != INVERSION_GRAMMAR for feature in ini.features)

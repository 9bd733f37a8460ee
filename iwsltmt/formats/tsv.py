"""Tab-separated text: plain, as corpora come, or quoted, as spreadsheets save it."""

import csv
import re
from collections.abc import Iterator, Sequence

from iwsltmt.core.errors import FormatError
from iwsltmt.formats.text import TextSource, name_of, read_lines

_QUOTED_CELL = re.compile(r'(?<![^\t])"[^"\t]*+(?:""[^"\t]*+)++"(?![^\t])')
_LINE_BREAKS = re.compile(r"(?<!\r)\r*\n")


def read_columns(
    source: TextSource, columns: Sequence[int], quoted: bool | None = None
) -> Iterator[list[str]]:
    """Yield the chosen cells of each row. Columns count from 1, and a blank row has empty cells.

    With `quoted` left open, quotation marks are text, but a cell in a spreadsheet's style is
    refused. Rows must be equally wide, since a tab in a sentence would move it to another column.
    """
    name, width = name_of(source), 0
    for number, cells in _quoted_rows(source) if quoted else _plain_rows(source, quoted is None):
        if not "".join(cells).strip():
            yield [""] * len(columns)
            continue
        width = width or len(cells)
        if width < max(columns):
            problem = f"expected {max(columns)} columns with tabs between them, found {width}"
            raise FormatError(name, number, f"{problem}; save the file as tab-separated text")
        if len(cells) != width:
            problem = f"expected {width} columns as in the first row, found {len(cells)}"
            raise FormatError(name, number, f"{problem}; look for a stray or missing tab")
        yield [cells[column - 1].strip(" ") for column in columns]


def _plain_rows(source: TextSource, wary: bool) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(read_lines(source), start=1):
        cells = line.split("\t")
        all_quoted = number == 1 and all(cell[:1] == cell[-1:] == '"' for cell in cells)
        if wary and '"' in line and (all_quoted or _QUOTED_CELL.search(line)):
            problem = (
                "these quotation marks may be a spreadsheet's; "
                "give --quoted to remove them, or --no-quoted if they are text"
            )
            raise FormatError(name_of(source), number, problem)
        yield number, cells


def _quoted_rows(source: TextSource) -> Iterator[tuple[int, list[str]]]:
    rows = csv.reader((f"{line}\n" for line in read_lines(source)), csv.excel_tab, strict=True)
    try:
        for cells in rows:
            yield rows.line_num, [_LINE_BREAKS.sub(" ", cell) for cell in cells]
    except csv.Error as error:
        problem = f"expected a spreadsheet's quoting ({error}); if quotation marks are text"
        raise FormatError(name_of(source), rows.line_num, f"{problem}, give --no-quoted") from error

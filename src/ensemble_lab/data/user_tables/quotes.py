"""Weka's and Spark's ways to quote a cell, rewritten in the usual way."""

import re
from collections import Counter

_ESCAPED = {"n": " ", "r": " ", "t": " "}


def usually_quoted(lines: list[str], separator: str) -> list[str]:
    """Weka quotes with apostrophes, and both put a backslash before a quote inside.

    Either counts only if it explains every opening quote, and the usual way does no better.
    So ``'t Hart`` and ``"C:\\temp\\"`` stay as they are.
    """
    if any(map(re.compile(_opening("'", separator)).search, lines)):
        cell = _cell("'", r"[^'\\\n]++|\\.|''", separator)
        rest = [cell.sub("", line) for line in lines]
        opens = re.compile(_opening("['\"]", separator))
        even = _evenness(rest, separator) >= _evenness(lines, separator)
        if even and not any(map(opens.search, rest)):
            return [cell.sub(_rewritten, line) for line in lines]
    if any('\\"' in line for line in lines):
        text, cell = "\n".join(lines), _cell('"', r'[^"\\]++|\\.|""', separator)
        unusual = '"' in _cell('"', '[^"]++|""', separator).sub("", text)
        if unusual and not re.search(_opening('"', separator), cell.sub("", text)):
            return cell.sub(_rewritten, text).split("\n")
    return lines


def _evenness(lines: list[str], separator: str) -> int:
    """How many lines have the commonest number of cells."""
    return max(Counter(line.count(separator) for line in lines).values(), default=0)


def _opening(quote: str, separator: str) -> str:
    # The quote comes first, since a search for it is far quicker than looking behind everywhere.
    edge = re.escape(separator)
    return rf"{quote}(?:(?<![^{edge}\n].)|(?<={edge} .))"


def _cell(quote: str, piece: str, separator: str) -> re.Pattern[str]:
    end = rf"{quote}(?= *(?:{re.escape(separator)}|$))"
    return re.compile(rf"{_opening(quote, separator)}((?:{piece})*+){end}", re.MULTILINE)


def _rewritten(cell: re.Match[str]) -> str:
    quote = cell[0][0]
    text = re.sub(rf"\\([\\'\"%nrt])|{quote}({quote})", _unescaped, cell[1])
    return '"' + text.replace('"', '""') + '"'


def _unescaped(escape: re.Match[str]) -> str:
    return _ESCAPED.get(escape[1], escape[1] or escape[2])

"""Weka's and Spark's ways to quote a cell, rewritten in the usual way."""

import re

_ESCAPED = {"n": " ", "r": " ", "t": " "}


def usually_quoted(lines: list[str], separator: str) -> list[str]:
    """Weka quotes with apostrophes, and both put a backslash before a quote inside.

    Either counts only if it explains every quote that opens a cell, and the usual way does not.
    So ``'t Hart`` and ``"C:\\temp\\"`` stay as they are.
    """
    for quote, sign in (("'", "'"), ('"', '\\"')):
        if not any(sign in line for line in lines):
            continue
        text, escaping = "\n".join(lines), rf"[^{quote}\\]++|\\.|{quote}{quote}"
        cell, usual = _cell(quote, escaping, separator), _cell('"', '[^"]++|""', separator)
        rest, found = cell.subn("", text)
        explained = found and not re.search(
            _opening("['\"]" if quote == "'" else quote, separator), rest
        )
        if explained and (quote == "'" or '"' in usual.sub("", text)):
            return cell.sub(_rewritten, text).split("\n")
    return lines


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

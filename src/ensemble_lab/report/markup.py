"""Text that stays text in Markdown and LaTeX."""

import re
import unicodedata
from collections.abc import Container, Sequence

# An underscore inside a word is no markup, and reads better in a terminal without a backslash.
_MARKDOWN_MARKS = re.compile(r"[\\`*\[\]<|$~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")

_GREEK = {
    unicodedata.lookup(f"GREEK {case} LETTER {name.replace('ambda', 'amda')}"): name
    for case, names in {
        "SMALL": "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho "
        "sigma tau upsilon phi chi psi omega",
        "CAPITAL": "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega",
    }.items()
    for name in names.split()
}

_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    # Bare, these would be read as an argument of the row's end before them, or form a ligature.
    | {mark: f"{{{mark}}}" for mark in "[]*`"}
    | {letter: f"$\\{name}$" for letter, name in _GREEK.items()}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "²": "$^2$",
        "−": "$-$",
        "–": "--",
    }
)


def markdown_text(text: str) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", " ".join(text.split()))


def latex_text(text: str) -> str:
    # pdfLaTeX knows accented letters only in their composed form.
    composed = unicodedata.normalize("NFC", " ".join(text.split()))
    return "-{}".join(part.translate(_LATEX) for part in re.split("-(?=-)", composed))


def markdown_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], right_aligned: Container[int]
) -> str:
    """A pipe table, padded so that its columns line up in a terminal too."""
    columns = []
    for index, cells in enumerate(zip(header, *rows, strict=True)):
        texts = [markdown_text(cell) for cell in cells]
        width = max(3, *map(len, texts))
        right = index in right_aligned
        title, *body = (text.rjust(width) if right else text.ljust(width) for text in texts)
        columns.append([title, "-" * (width - 1) + (":" if right else "-"), *body])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))

"""Text that stays text in Markdown and LaTeX."""

import re
import textwrap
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

_MATH = dict(
    re.findall(
        r"(\S) (\w+)",
        """≤ leq  ≥ geq  ≠ neq  ≈ approx  ≃ simeq  ∼ sim  ≡ equiv  ∝ propto  ≪ ll  ≫ gg  ∓ mp
        ± pm  ⋅ cdot  ∗ ast  ∘ circ  ⊕ oplus  ⊗ otimes  ∞ infty  √ surd  ∑ Sigma  ∏ Pi  ∆ Delta
        → rightarrow  ← leftarrow  ↔ leftrightarrow  ↑ uparrow  ↓ downarrow  ↦ mapsto
        ⇒ Rightarrow  ⇐ Leftarrow  ⇔ Leftrightarrow  ∂ partial  ∇ nabla  ∈ in  ∉ notin
        ⊂ subset  ⊆ subseteq  ∪ cup  ∩ cap  ∅ emptyset  ∧ wedge  ∨ vee  ∀ forall  ∃ exists
        ⟨ langle  ⟩ rangle  ℓ ell  ς varsigma  ϑ vartheta  ϕ phi  ϵ epsilon""",
    )
)

# Superscript and subscript digits and signs.
_SCRIPTS = {
    each: f"${mark}{unicodedata.normalize('NFKC', each).replace('−', '-')}$"
    for mark, characters in {"^": "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "_": "₀₁₂₃₄₅₆₇₈₉₊₋ₖₙ"}.items()
    for each in characters
}

# Found by compiling each character with pdfLaTeX 2022.
_NEEDS_T1 = re.compile("[«»‹›‚„ÐðÞþĄąĐđĘęĮįŊŋŲų]")
_BEYOND_PDFLATEX = re.compile("[^\\n -~¡-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-žȘ-ț‐-―‘’‚“”„†‡•…‰‹›€№™℃]")
_CJK_NAMES = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH")

_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    # Bare, these would be read as an argument of the row's end before them, or form a ligature.
    | {mark: f"{{{mark}}}" for mark in "[]*`"}
    | {letter: f"$\\{name}$" for letter, name in (_GREEK | _MATH).items()}
    | _SCRIPTS
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "′": "$'$",
        "−": "$-$",
        "–": "--",
    }
)


def markdown_text(text: str) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", " ".join(text.split()))


def latex_text(text: str) -> str:
    # pdfLaTeX knows accented letters only in their composed form.
    composed = unicodedata.normalize("NFC", " ".join(text.split()))
    # Control characters have no glyph, and no engine takes them.
    shown = "".join(each for each in composed if unicodedata.category(each) != "Cc")
    return "-{}".join(part.translate(_LATEX) for part in re.split("-(?=-)", shown))


def latex_needs(source: str) -> list[str]:
    """Comment lines on the engine and packages that the characters of ``source`` need."""
    beyond = set(_BEYOND_PDFLATEX.findall(source))
    if not beyond:
        return [r"% Needs \usepackage[T1]{fontenc}."] if _NEEDS_T1.search(source) else []
    cjk = {each for each in beyond if unicodedata.name(each, "").startswith(_CJK_NAMES)}
    fonts = [("fontspec", "setmainfont", beyond - cjk), ("xeCJK", "setCJKmainfont", cjk)]
    return ["% Needs XeLaTeX: pdfLaTeX cannot set every character."] + [
        rf"% Needs \usepackage{{{package}}}, and \{command} with a font that has "
        + "".join(sorted(characters))
        for package, command, characters in fonts
        if characters
    ]


def latex_row(cells: Sequence[str], bold: Container[int] = ()) -> str:
    texts = map(latex_text, cells)
    marked = (rf"\textbf{{{text}}}" if index in bold else text for index, text in enumerate(texts))
    return " & ".join(marked) + r" \\"


def latex_tabular(columns: int, lines: Sequence[str], notes: Sequence[str], letters: int) -> str:
    """A ``tabular`` of names and numbers, under comments that say what the document needs.

    A line of its notes has as many ``letters`` as fit below the table.
    """
    body = [rf"\begin{{tabular}}{{l{'r' * (columns - 1)}}}", r"\toprule", *lines, r"\bottomrule"]
    # A line wider than the table would stretch its last column.
    body += [
        rf"\multicolumn{{{columns}}}{{l}}{{\footnotesize {latex_text(line)}}} \\"
        for note in notes
        for line in textwrap.wrap(note, letters)
    ]
    needs = [*latex_needs("\n".join(body)), r"% Needs \usepackage{booktabs}."]
    return "\n".join([*needs, *body, r"\end{tabular}"]) + "\n"


def markdown_table(
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    right_aligned: Container[int],
    bold: Container[tuple[int, int]] = (),
) -> str:
    """A pipe table, padded so that its columns line up in a terminal too."""
    columns = []
    for index, cells in enumerate(zip(header, *rows, strict=True)):
        texts = [markdown_text(cell) for cell in cells]
        texts = [
            f"**{text}**" if (row, index) in bold else text for row, text in enumerate(texts, -1)
        ]
        width = max(3, *map(len, texts))
        right = index in right_aligned
        title, *body = (text.rjust(width) if right else text.ljust(width) for text in texts)
        columns.append([title, "-" * (width - 1) + (":" if right else "-"), *body])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))

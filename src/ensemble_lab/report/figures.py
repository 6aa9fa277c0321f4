"""Draw a study's figures from its tables. The same tables give the same bytes."""

import io
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ensemble_lab.files import write
from ensemble_lab.report import style
from ensemble_lab.report.canvas import grow
from ensemble_lab.report.run_file import Context
from ensemble_lab.report.table_files import Tables, read_tables
from ensemble_lab.report.wording import sentence
from ensemble_lab.studies import study

# A date or a version would change the bytes of an unchanged figure.
_PDF_METADATA = {"CreationDate": None, "Creator": None, "Producer": None}
_NOTE_LETTERS_PER_INCH = 20


def write_figures(
    folder: Path,
    destination: Path,
    name: str,
    figures: Sequence[study.Figure],
    texts: Sequence[study.Text],
    protocol: dict[str, Any],
) -> None:
    """Draw the study ``name``'s figures into ``destination``, and set its texts in ``folder``."""
    needed = [each.tables for each in figures] + [each.tables for each in texts]
    tables, context = read_tables(folder, chain(*needed)), Context.of(protocol)
    for file, content in draw_figures(figures, tables, context.caveat(name)):
        write(destination / file, content)
    for text in texts:
        write(folder / "tables" / text.file, text.write.load()(tables, context))


def draw_figures(
    figures: Sequence[study.Figure], tables: Tables, caveat: str
) -> Iterator[tuple[str, bytes]]:
    """The file name and content of each figure, as PDF and as PNG."""
    for stem, figure in build_figures(figures, tables, caveat):
        with _house_style():
            pdf, png = _pdf(figure), _png(figure)
        yield f"{stem}.pdf", pdf
        yield f"{stem}.png", png


def build_figures(
    figures: Sequence[study.Figure], tables: Tables, caveat: str
) -> Iterator[tuple[str, Figure]]:
    """The stem of each figure, and the figure laid out."""
    for each in figures:
        draw = each.draw.load()
        with _house_style():
            figure, note = draw(*(tables[name] for name in each.tables), *each.arguments)
            _add_notes(figure, note, sentence(caveat))
            # Lay out once, not again for each format.
            engine = figure.get_layout_engine()
            if engine is not None:
                engine.execute(figure)
            figure.set_layout_engine(None)
        yield each.stem, figure


def _house_style() -> AbstractContextManager[None]:
    # "default" first, so that a user's matplotlibrc changes nothing.
    return matplotlib.style.context(["default", style.RC_PARAMS])


def _add_notes(figure: Figure, *notes: str) -> None:
    letters = int(figure.get_figwidth() * _NOTE_LETTERS_PER_INCH)
    lines = [line for note in notes for line in textwrap.wrap(note, letters)]
    if lines:
        # As the figure's x label, the layout keeps room for it.
        figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=6.5, color=style.NOTE)
        grow(figure, len(lines))


def _pdf(figure: Figure) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format="pdf", dpi=style.DPI, metadata=_PDF_METADATA)
    return content.getvalue()


def _png(figure: Figure) -> bytes:
    figure.set_dpi(style.DPI)
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    # With a palette the file is a third of the size, and the page that embeds it too.
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    content = io.BytesIO()
    image.quantize(method=Image.Quantize.MEDIANCUT).save(content, "png", dpi=(style.DPI,) * 2)
    return content.getvalue()

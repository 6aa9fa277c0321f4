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
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image

from ensemble_lab.base.files import write
from ensemble_lab.base.words import sentence
from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, grow
from ensemble_lab.display.table_files import Tables, read_tables
from ensemble_lab.run.context import Context, showing, shown_run
from ensemble_lab.studies import study

# A date or a version would change the bytes of an unchanged figure.
_PDF_METADATA = {"CreationDate": None, "Creator": None, "Producer": None}
_NOTE_LETTERS_PER_INCH = 20
# Browsers refuse an image that is much taller.
_PNG_PAGES = 8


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
    tables = read_tables(folder, chain(*needed))
    with showing(Context.of(protocol)) as context:
        for figure in figures:
            # That results are missing is more than a footnote.
            caveat = context.caveat(name, remark=figure.remarked)
            shown = caveat if context.notes else context.lack(name)
            for file, content in draw_figures([figure], tables, shown):
                write(destination / file, content)
        for text in texts:
            write(
                folder / "tables" / text.file, text.write.load()(tables, context, *text.arguments)
            )


def draw_figures(
    figures: Sequence[study.Figure], tables: Tables, caveat: str
) -> Iterator[tuple[str, bytes]]:
    """The file name and content of each figure, as PDF and as PNG."""
    for stem, pages in build_figures(figures, tables, caveat):
        with _house_style():
            pdf, png = _pdf(pages), _png(pages[:_PNG_PAGES])
        yield f"{stem}.pdf", pdf
        yield f"{stem}.png", png


def build_figures(
    figures: Sequence[study.Figure], tables: Tables, caveat: str
) -> Iterator[tuple[str, list[Figure]]]:
    """The stem of each figure, and its pages laid out."""
    for each in figures:
        draw = each.draw.load()
        with _house_style():
            plots: list[Plot] = draw(*(tables[name] for name in each.tables), *each.arguments)
            for number, (figure, note) in enumerate(plots, 1):
                notes = [note, sentence(caveat), _page_note(number, len(plots))]
                _add_notes(figure, *(notes if shown_run().notes else notes[1:2]))
                # Lay out once, not again for each format.
                engine = figure.get_layout_engine()
                if engine is not None:
                    engine.execute(figure)
                figure.set_layout_engine(None)
                if len(plots) > 1:
                    _merge_rasters(figure)
        yield each.stem, [plot.figure for plot in plots]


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


def _page_note(number: int, pages: int) -> str:
    cut = f" The PNG shows the first {_PNG_PAGES}; the PDF has all." if pages > _PNG_PAGES else ""
    return f"Page {number} of {pages}.{cut}" if pages > 1 else ""


def _merge_rasters(figure: Figure) -> None:
    """Draw the rasterised marks of all panels in one run, beneath the rest.

    Each run costs a raster of the whole page, which a PDF holds on to until its last page.
    """
    for axes in figure.axes:
        for marks in [each for each in axes.get_children() if each.get_rasterized()]:
            marks.remove()
            figure.add_artist(marks).set_zorder(-1)
            axes.patch.set_visible(False)


def _pdf(pages: Sequence[Figure]) -> bytes:
    content = io.BytesIO()
    with PdfPages(content, metadata=_PDF_METADATA) as pdf:
        for page in pages:
            pdf.savefig(page, dpi=style.DPI)
    return content.getvalue()


def _png(pages: Sequence[Figure]) -> bytes:
    """The pages one below the other."""
    parts = [_pixels(page) for page in pages]
    size = max(part.width for part in parts), sum(part.height for part in parts)
    image, top = Image.new("RGB", size, "white"), 0
    for part in parts:
        image.paste(part, (0, top))
        top += part.height
    # With a palette the file is a third of the size, and the page that embeds it too.
    content = io.BytesIO()
    image.quantize(method=Image.Quantize.MEDIANCUT).save(content, "png", dpi=(style.DPI,) * 2)
    return content.getvalue()


def _pixels(page: Figure) -> Image.Image:
    page.set_dpi(style.DPI)
    pixels, size = FigureCanvasAgg(page).print_to_buffer()
    return Image.frombytes("RGBA", size, pixels)

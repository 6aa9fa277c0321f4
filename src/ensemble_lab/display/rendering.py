"""Lay out a figure's pages, and make its files. The same tables give the same bytes."""

import io
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from fontTools import subset
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image

from ensemble_lab.base.words import sentence
from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, grow

# A date or a version would change the bytes of an unchanged figure.
_PDF_METADATA = {"CreationDate": None, "Creator": None, "Producer": None}
_NOTE_LETTERS_PER_INCH = 20
# Browsers refuse an image that is much taller.
_PNG_PAGES = 8
# Of a font, for setting text. In a PDF it is set already, and they are slow to subset.
_LAYOUT_TABLES = {"GDEF", "GPOS", "GSUB", "MATH", "kern"}
_WHITE = 255


def rendered(pages: Sequence[Figure]) -> tuple[bytes, bytes]:
    """As PDF and as PNG."""
    return _pdf(pages), _png(pages[:_PNG_PAGES])


def laid_out(plots: Sequence[Plot], caveat: str, *, notes: bool) -> list[Figure]:
    """The pages, each with the caveat below it, and with its own notes if those are wanted."""
    for number, (figure, note) in enumerate(plots, 1):
        lines = [note, sentence(caveat), _page_note(number, len(plots))]
        _add_notes(figure, *(lines if notes else lines[1:2]))
        # Lay out once, not again for each format.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
        if len(plots) > 1:
            _merge_rasters(figure)
    return [plot.figure for plot in plots]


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
    with _embedding_only_glyphs(), PdfPages(content, metadata=_PDF_METADATA) as pdf:
        for page in pages:
            pdf.savefig(page, dpi=style.DPI)
    return content.getvalue()


@contextmanager
def _embedding_only_glyphs() -> Iterator[None]:
    """matplotlib has no setting for the tables that it keeps."""
    load_font = subset.load_font

    def without_layout(*arguments: Any, **options: Any) -> Any:
        font = load_font(*arguments, **options)
        for table in _LAYOUT_TABLES & {*font.keys()}:
            del font[table]
        return font

    subset.load_font = without_layout
    try:
        yield
    finally:
        subset.load_font = load_font


def _png(pages: Sequence[Figure]) -> bytes:
    """The pages one below the other."""
    parts = [_pixels(page) for page in pages]
    size = max(part.width for part in parts), sum(part.height for part in parts)
    image, top = Image.new("RGBA", size, "white"), 0
    for part in parts:
        image.paste(part, (0, top))
        top += part.height
    content = io.BytesIO()
    _with_palette(image).save(content, "png", dpi=(style.DPI,) * 2)
    return content.getvalue()


def _with_palette(image: Image.Image) -> Image.Image:
    """The file is then a third of the size. Most pixels are white, and need no search."""
    pixels = np.asarray(image).view(np.uint32)[..., 0]
    inked = pixels != 0xFFFFFFFF
    ink = Image.frombytes("RGBA", (int(inked.sum()), 1), pixels[inked].tobytes())
    ink = ink.convert("RGB").quantize(_WHITE, Image.Quantize.MEDIANCUT)
    indices = np.full(pixels.shape, _WHITE, np.uint8)
    indices[inked] = np.asarray(ink)[0]
    result = Image.fromarray(indices)
    result.putpalette(bytes(ink.getpalette() or []).ljust(3 * 256, b"\xff"))
    return result


def _pixels(page: Figure) -> Image.Image:
    page.set_dpi(style.DPI)
    pixels, size = FigureCanvasAgg(page).print_to_buffer()
    return Image.frombytes("RGBA", size, pixels)

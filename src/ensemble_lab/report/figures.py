"""Draw a study's figures from its tables. The same tables give the same bytes."""

import io
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import partial

import matplotlib.style
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ensemble_lab.report import style
from ensemble_lab.report.contents import figure_captions
from ensemble_lab.report.context import Context
from ensemble_lab.report.plots.ablation import ablation
from ensemble_lab.report.plots.bound import bound
from ensemble_lab.report.plots.canvas import Plot, grow
from ensemble_lab.report.plots.clouds import clouds
from ensemble_lab.report.plots.critical_difference import critical_difference
from ensemble_lab.report.plots.differences import differences
from ensemble_lab.report.plots.error_bars import error_bars
from ensemble_lab.report.plots.held_out import held_out
from ensemble_lab.report.plots.relation import relation
from ensemble_lab.report.plots.sensitivity import over_networks, over_trees
from ensemble_lab.report.wording import sentence

Tables = Mapping[str, pd.DataFrame]

# A date or a version would change the bytes of an unchanged figure.
_PDF_METADATA = {"CreationDate": None, "Creator": None, "Producer": None}
_NOTE_LETTERS_PER_INCH = 20


def draw_figures(study: str, tables: Tables, context: Context) -> Iterator[tuple[str, bytes]]:
    """The file name and content of each figure in ``figure_captions``, as PDF and as PNG."""
    for stem, figure in build_figures(study, tables, context):
        with _house_style():
            pdf, png = _pdf(figure), _png(figure)
        yield f"{stem}.pdf", pdf
        yield f"{stem}.png", png


def build_figures(study: str, tables: Tables, context: Context) -> Iterator[tuple[str, Figure]]:
    """The stem of each figure, and the figure laid out."""
    for stem, draw in _drawers(study, tables).items():
        with _house_style():
            figure, note = draw()
            _add_notes(figure, note, sentence(context.caveat(study)))
            # Lay out once, not again for each format.
            engine = figure.get_layout_engine()
            if engine is not None:
                engine.execute(figure)
            figure.set_layout_engine(None)
        yield stem, figure


def _house_style() -> AbstractContextManager[None]:
    # "default" first, so that a user's matplotlibrc changes nothing.
    return matplotlib.style.context(["default", style.RC_PARAMS])


def _drawers(study: str, tables: Tables) -> dict[str, Callable[[], Plot]]:
    methods: list[str] = []
    sizes: list[int] = []
    drawers: dict[str, Callable[[], Plot]] = {}
    if study == "comparison":
        methods = list(tables["errors"]["method"].unique())
        drawers = {
            "fig2_errors": partial(error_bars, tables["errors"]),
            "differences": partial(differences, tables["differences"], methods),
            "critical_difference": partial(
                critical_difference, tables["ranks"], tables["rank_tests"], methods
            ),
            "ablation": lambda: ablation(tables["ablation"]),
            "sensitivity_forest": partial(over_trees, tables["sensitivity"]),
            "sensitivity_ecoc": partial(over_networks, tables["sensitivity"], "ecoc"),
            "sensitivity_ecoc-bw": partial(over_networks, tables["sensitivity"], "ecoc-bw"),
        }
    elif study == "strength":
        regressions = tables["regressions"]
        sizes = [int(size) for size in regressions["size"].unique()]
        drawers = {
            **{f"strength_{n}": partial(clouds, regressions, tables["points"], n) for n in sizes},
            "relation": partial(relation, regressions),
            "held_out": partial(held_out, tables["held_out"], min(sizes)),
            "bound": partial(bound, tables["bound"]),
        }
    return {stem: drawers[stem] for stem in figure_captions(study, methods, sizes)}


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

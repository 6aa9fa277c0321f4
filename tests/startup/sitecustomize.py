"""Runs first in each Python that a test's workflow starts, to spare work that no test looks at."""

import atexit
import gc
import os
import sys
from importlib.machinery import PathFinder

# Collecting garbage takes a fifth of the time of starting Snakemake.
gc.set_threshold(20_000)
atexit.register(gc.freeze)


class Sketching:
    """Every figure is built and laid out, but only these become files that can be opened."""

    def __init__(self, stems):
        self.stems = stems

    def find_spec(self, name, path, target=None):
        if name != "ensemble_lab.run.drawing":
            return None
        spec = PathFinder.find_spec(name, path)
        load = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (load(module), self.change(module))
        return spec

    def change(self, drawing):
        draw, rendered = drawing.draw_figure, drawing.rendered

        def draw_figure(figure, *arguments):
            drawing.rendered = rendered if figure.stem in self.stems else lambda _: (b"-", b"-")
            draw(figure, *arguments)

        drawing.draw_figure = draw_figure


if "RENDERED_FIGURES" in os.environ:
    sys.meta_path.insert(0, Sketching(os.environ["RENDERED_FIGURES"].split()))

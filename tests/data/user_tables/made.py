"""Tables on which a plain split misleads, and the error that a run would find on them."""

import numpy as np
import pandas as pd

from ensemble_lab.data.scaling import Parts, Scaling
from ensemble_lab.data.splits import scheme_of
from ensemble_lab.data.user_tables.facts import own_dataset
from ensemble_lab.data.user_tables.read import read_table
from ensemble_lab.methods import forest
from ensemble_lab.methods.training import fit_parts


def frame(X, y, **more):
    table = pd.DataFrame(np.round(X, 4)).add_prefix("x").assign(**more)
    return table.assign(y=np.where(y, "ill", "fit"))


def noise(rows=200, columns=5, seed=0):
    return frame(np.random.default_rng(seed).normal(size=(rows, columns)), np.arange(rows) % 2)


def clustered(sources=40, each=8, seed=0):
    """Rows of one source lie close and share its class, which is a coin's toss."""
    rng, source = np.random.default_rng(seed), np.arange(sources).repeat(each)
    X = rng.normal(size=(sources, 5))[source] + rng.normal(0, 0.2, (len(source), 5))
    return frame(X, rng.permutation(np.arange(sources) % 2)[source]), source


def drifting(rows=600, seed=0):
    """Random walks, and a class that changes now and then with no regard to them."""
    rng = np.random.default_rng(seed)
    spells = rng.permutation(np.arange(rows // 15 + 1) % 2)
    return frame(rng.normal(size=(rows, 5)).cumsum(axis=0), spells[(np.arange(rows) + 7) // 15])


def splits_of(table, study=None, seed=0, **options):
    """The stored table, and the training masks of one repeat."""
    table.to_csv("made.csv", index=False)
    source = {"path": "made.csv", "label": "y", **options}
    read = read_table(**source).table
    scheme = scheme_of(study or {"folds": 5}, own_dataset("made", source))
    stored = {"X": read.X, "y": read.y, **read.partitions()}
    return stored, scheme.function.load()(stored, seed, **scheme.options)


def error_of(table, fit=None, prepare=Scaling.apply_robustly, **options):
    stored, masks = splits_of(table, **options)
    fit = fit or (lambda *data, seed: forest.fit(*data, trees=[100], seed=seed))
    parts = [Parts.of(stored, train, prepare) for train in masks]
    return np.concatenate(
        [fit_parts(fit, p, 2, 0).predictions[0] != p.y_test for p in parts]
    ).mean()

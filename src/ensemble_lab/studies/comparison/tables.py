"""The rows of the comparison study's tables, from each set's outcomes by method."""

from collections.abc import Callable, Iterator
from itertools import combinations, product
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np
import pandas as pd

from ensemble_lab.base.words import joined
from ensemble_lab.methods.method import YARDSTICK, built_in_methods
from ensemble_lab.stats.bias_variance import Decomposition, bias_variance, error_rate
from ensemble_lab.stats.intervals import Estimate, mean_over_sets
from ensemble_lab.stats.means import comparable, t_interval
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.stats.ranks import mean_ranks, rank_tests
from ensemble_lab.studies.comparison.ablation import VARIANTS
from ensemble_lab.studies.comparison.analysis import Outcome

Sets = list[dict[str, Outcome]]
Rows = Iterator[dict[str, Any]]

# Bias² is the rest of the error, so it is undefined where the variance is.
_MEAN_OF = {"error": "The mean error"} | dict.fromkeys(
    ("bias2", "variance"), "The mean of bias² and of variance"
)


def errors(sets: Sets) -> Rows:
    for names, each in _outcomes(sets):
        parts = bias_variance(each.chosen, each.y)
        yield {
            **names,
            **parts._asdict(),
            "sd": pd.Series([error_rate(repeat, each.y) for repeat in each.chosen]).std(),
            "repeats": len(each.chosen),
            "setting": each.describe(each.best),
            "cross_fitted": each.fair_error,
            "optimism": each.fair_error - parts.error,
            "cross_fitted_shared": each.values["error"],
        }


def table2(sets: Sets) -> Rows:
    return _mean_parts(sets, lambda each: bias_variance(each.chosen, each.y))


def table2_fair(sets: Sets) -> Rows:
    for row in _mean_parts(sets, lambda each: each.fair):
        yield row | {"repeats": sets[0][row["method"]].shared_repeats}


def scores(sets: Sets) -> Rows:
    for names, each in _outcomes(sets):
        for name in each.metrics:
            value = each.scores[name].value
            low, high = each.scores[name].interval(METRICS[name].lowest)
            note = _why_blank(each, name) if np.isnan(value) else ""
            yield {**names, "metric": name, "value": value, "low": low, "high": high, "note": note}


def confusion(sets: Sets) -> Rows:
    for names, each in _outcomes(sets):
        cells = zip(product(each.classes, repeat=2), each.confusion.ravel(), strict=True)
        for (true, predicted), count in cells:
            yield {**names, "true": true, "predicted": predicted, "count": count}


def timings(sets: Sets) -> Rows:
    for names, each in _outcomes(sets):
        yield names | {"fit_seconds": each.fit_seconds, "predict_seconds": each.predict_seconds}


def sensitivity(sets: Sets) -> pd.DataFrame:
    rows = [
        # A user's grid may use the built-in methods' names of axes for something else.
        {a: setting[a] for a in _axes(each) if isinstance(setting.get(a), int)}
        | {**names, "setting": each.describe(index), "error": error}
        | {"metric": each.metrics[0], "value": value}
        for names, each in _outcomes(sets)
        for index, (setting, error, value) in enumerate(
            zip(each.settings, each.setting_errors, each.setting_values, strict=True)
        )
    ]
    table = pd.DataFrame(rows)
    return table.astype({axis: "Int64" for axis in ("hidden", "epochs", "trees") if axis in table})


def ablation(sets: Sets) -> Rows:
    for outcomes in sets:
        found = {name: each for one in outcomes.values() for name, each in one.variants.items()}
        for variant in filter(found.__contains__, VARIANTS):
            error, change = found[variant]
            names = {"dataset": _name(outcomes), "variant": variant, "error": error}
            yield names | _mean_difference([change])


def differences(sets: Sets) -> Rows:
    """For each set, then for their mean."""
    pairs = list(combinations(_methods(sets), 2))
    measures = list(dict.fromkeys([*_MEAN_OF, _first_metric(sets)]))
    contenders = len({*_methods(sets)} - {YARDSTICK})
    for scope, pooled in _scopes(sets, measures):
        for (baseline, method), measure in product(pairs, measures):
            kept, note = pooled[measure]
            names = {"method": method, "baseline": baseline, "measure": measure, "note": note}
            gaps = [each[method].gaps[baseline][measure] for each in kept]
            yield scope | names | _mean_difference(gaps, contenders)


def left_out(sets: Sets) -> Rows:
    """The mean difference in the first metric, over all the sets but one."""
    metric = _first_metric(sets)
    values, _ = comparable(_by_set(sets, lambda each: each.values[metric]))
    for name in values.index if len(values) > 1 else ():
        means = values.drop(name).mean()
        for baseline, method in combinations(_methods(sets), 2):
            names = {"without": name, "method": method, "baseline": baseline, "measure": metric}
            yield names | {"difference": means[method] - means[baseline]}


def guessing(sets: Sets) -> Rows:
    metric = _first_metric(sets)
    for scope, pooled in _scopes(sets, [metric]):
        kept, note = pooled[metric]
        for method in _methods(sets):
            guess = pd.Series([each[method].guess for each in kept], dtype=float).mean()
            names = {"method": method, "metric": metric, "guess": guess, "note": note}
            yield scope | names | _mean_difference([each[method].over_guess for each in kept])


def ranks(sets: Sets) -> pd.DataFrame:
    table = mean_ranks(_losses(sets))
    unscored = [method for method in _methods(sets) if method not in set(table["method"])]
    note = f"The ranking leaves out the methods without scores: {', '.join(unscored)}."
    table = table.set_index("method").reindex(_methods(sets)).reset_index()
    notes = [joined(each, note if unscored else "") for each in table["note"].fillna("")]
    return table.assign(note=notes)


def tests_of_ranks(sets: Sets) -> pd.DataFrame:
    control = next((each.method for _, each in _outcomes(sets) if each.is_control), None)
    return rank_tests(_losses(sets), control)


def _losses(sets: Sets) -> pd.DataFrame:
    """The first metric, turned so that lower is better, of the methods that can have it."""
    name = _first_metric(sets)
    losses = METRICS[name].sign * _by_set(sets, lambda each: each.values[name])
    able = [m for m in losses if sets[0][str(m)].scored or not METRICS[name].needs_scores]
    return losses[able] if able else losses


def _first_metric(sets: Sets) -> str:
    return next((each.metrics[0] for _, each in _outcomes(sets)), "error")


def _why_blank(each: Outcome, metric: str) -> str:
    if np.isnan(each.fair_error):
        return "Cross-fitting needs more than one repeat."
    if not each.scored:
        return (
            f"A method without predict_proba or decision_function has no {METRICS[metric].label}."
        )
    return f"{METRICS[metric].label} needs scores for a test part that holds two classes."


def _axes(outcome: Outcome) -> tuple[str, ...]:
    method = outcome.variant_of or outcome.method
    return built_in_methods()[method].axes if method in built_in_methods() else ()


def _scopes(
    sets: Sets, measures: list[str]
) -> Iterator[tuple[dict[str, Any], dict[str, tuple[Sets, str]]]]:
    """Each set and then the mean, with the sets that go into each measure, and a note."""
    by_name = {_name(outcomes): outcomes for outcomes in sets}
    for name, outcomes in by_name.items():
        yield {"dataset": name, "scope": "set"}, dict.fromkeys(measures, ([outcomes], ""))
    pooled = {}
    for measure in measures:
        values = _by_set(sets, attrgetter("values")).map(itemgetter(measure))
        kept, note = comparable(values, _MEAN_OF.get(measure, "The mean"))
        pooled[measure] = [by_name[name] for name in kept.index], note
    yield {"dataset": "", "scope": "mean"}, pooled


def _outcomes(sets: Sets) -> Iterator[tuple[dict[str, Any], Outcome]]:
    for outcomes in sets:
        for each in outcomes.values():
            yield {"dataset": each.dataset, "method": each.method}, each


def _methods(sets: Sets) -> list[str]:
    return list(sets[0]) if sets else []


def _name(outcomes: dict[str, Outcome]) -> str:
    return next(iter(outcomes.values())).dataset


def _by_set(sets: Sets, value: Callable[[Outcome], Any]) -> pd.DataFrame:
    """Sets × methods."""
    rows = [{method: value(each) for method, each in outcomes.items()} for outcomes in sets]
    return pd.DataFrame(rows, index=[_name(outcomes) for outcomes in sets])


def _mean_parts(sets: Sets, decompose: Callable[[Outcome], Decomposition]) -> Rows:
    whole, parts, notes = _by_set(sets, decompose), {}, {}
    for measure, subject in _MEAN_OF.items():
        parts[measure], notes[measure] = comparable(whole.map(attrgetter(measure)), subject)
    note = joined(*notes.values())
    if len(parts["variance"]) < len(parts["error"]):
        note += " So they need not add up to the error, which is a mean over more sets."
    for method in _methods(sets):
        means = {measure: values[method].mean() for measure, values in parts.items()}
        yield {"method": method, **means, "note": note}


def _mean_difference(by_set: list[Estimate], methods: int = 2) -> dict[str, Any]:
    if not by_set:
        return {}
    mean = mean_over_sets(by_set)
    intervals = {
        "": mean.on_new_rows(),
        "rerun_": mean.on_rerun(),
        "sets_": t_interval([each.value for each in by_set]),
        "picked_": mean.among(methods),
    }
    return {"difference": mean.value} | {
        kind + end: bound
        for kind, bounds in intervals.items()
        for end, bound in zip(("low", "high"), bounds, strict=True)
    }

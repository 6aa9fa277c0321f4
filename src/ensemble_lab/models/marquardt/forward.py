"""A network's outputs, and the factors of their Jacobian.

With hidden activations z, output weights v and output s, the derivative of s by the weight from
input a to unit j is Dⱼ xₐ, and its derivatives by the output's bias and weights are G:

    G = s(1 − s) (1, z₁, …, zₕ)        Dⱼ = s(1 − s) vⱼ zⱼ(1 − zⱼ)        e = target − s

A row that a bootstrap drew c times has all three multiplied by √c.

An early step can saturate the output. In float32, 1 − s and the change in the loss then round to
zero, and a network that float64 would bring back stays dead. So 1 − s is a sigmoid of its own, and
the change in the loss is summed row by row, in a form that cancels nothing large.
"""

from typing import Any

from ensemble_lab.models.marquardt.vectors import (
    TILE,
    WIDTH,
    add_outer,
    disagree,
    groups,
    load,
    sigmoid,
    splat,
    store,
    store_tile,
    total,
    zero_tile,
)
from ensemble_lab.models.marquardt.workspace import Floats, Sample, Shape, State
from ensemble_lab.models.native import compiled, inlined, keep_apart, keep_loop_plain


@compiled
def propagate(
    weights: Floats, shape: Shape, inputs: Floats, activations: Floats, logits: Floats
) -> None:
    """Fill ``activations``, and ``logits`` with what the output's sigmoid is applied to."""
    keep_apart()
    panels, bias = groups(shape.rows, WIDTH), shape.inputs * shape.hidden
    for p in range(panels):
        for top in range(0, shape.hidden, TILE):
            tile = zero_tile()
            for a in range(shape.inputs):
                tile = add_outer(tile, weights, a * shape.hidden + top, 1, load(inputs[p], a))
                keep_loop_plain()
            store_tile(activations[p], top, tile)
    for p in range(panels):
        logit = splat(weights[bias])
        for j in range(shape.hidden):
            activation = sigmoid(load(activations[p], j))
            store(activations[p], j, activation)
            logit += weights[bias + 1 + j] * activation
        store(logits, p, logit)


@compiled
def differentiate(shape: Shape, sample: Sample, state: State) -> None:
    """Fill ``state`` with s, 1 − s and the factors, for the weights that were propagated last."""
    keep_apart()
    rows, inputs, hidden = shape
    for p in range(rows // WIDTH + 1):
        factors, root = state.factors[p], load(sample.root_counts, p)
        output, complement = _output_and_complement(state.logits, p)
        store(state.outputs, p, output)
        store(state.complements, p, complement)
        slope = root * output * complement
        store(factors, hidden, slope)
        for j in range(hidden):
            activation = load(state.activations[p], j)
            outgoing = state.weights[inputs * hidden + 1 + j]
            store(factors, j, slope * activation * (1 - activation) * outgoing)
            store(factors, hidden + 1 + j, slope * activation)
        store(factors, 2 * hidden + 1, root * (load(sample.targets, p) - output))


@compiled
def judge_trial(shape: Shape, sample: Sample, state: State) -> tuple[float, float]:
    """How much the trial weights lower the squared error, and how many rows they get wrong."""
    keep_apart()
    propagate(state.trial, shape, sample.inputs, state.activations, state.logits)
    gain = wrong = splat(0)
    for p in range(groups(shape.rows, WIDTH)):
        target, count = load(sample.targets, p), load(sample.counts, p)
        old, old_complement = load(state.outputs, p), load(state.complements, p)
        new, new_complement = _output_and_complement(state.logits, p)
        # Both differences equal the rise; each counts where it is the precise one.
        rise = (new - old) * old_complement + (old_complement - new_complement) * old
        gain += count * rise * ((target - old) + (target - new))
        wrong += count * disagree(new, target)
    return total(gain), total(wrong)


@inlined
def _output_and_complement(logits: Floats, p: int) -> tuple[Any, Any]:
    return sigmoid(load(logits, p)), sigmoid(load(logits, p) * -1)

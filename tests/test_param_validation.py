"""Tests that every public function validates its parameters and takes its options by keyword."""

import inspect

import numpy as np
import pytest

import fastonmi as fo

X = [[0, 1], [2, 3, 4]]
COMPARISON = fo.compare(X, X)
POSITIONAL_ARGS_BY_FUNCTION = {
    fo.NMI_max: (X, X),
    fo.NMI_LFK: (X, X),
    fo.VI: (X, X),
    fo.compare: (X, X),
    fo.pairwise: ([X, X],),
    fo.read_cover: ("no such file",),
    fo.Cover: (X,),
    fo.Cover.from_csr: ([0, 1], [5]),
    fo.Cover.from_communities: (X,),
    fo.Cover.from_labels: ([0, 0],),
    fo.Cover.from_memberships: ({0: 1},),
    fo.Cover.from_matrix: (np.eye(2),),
    COMPARISON.nmi: (),
    COMPARISON.best_match: (),
    COMPARISON.complexes: (),
    COMPARISON.chance: (),
    COMPARISON.matches: (),
    COMPARISON.plot: (),
    COMPARISON.partition_entropies: (),
    COMPARISON.to_dict: (),
}
INVALID_VALUES_BY_PARAMETER = {
    **dict.fromkeys(
        ["disjoint_pairs", "normalized", "overlapping", "weighted", "progress", "check_skipped"], ("no", 2)
    ),
    **dict.fromkeys(["min_size", "seed", "skip_fields", "skip_lines"], (-1, 1.0, True)),
    **dict.fromkeys(["normalization", "measure", "side", "kind", "nodes", "format", "executor"], ("other", 1)),
    **dict.fromkeys(["delimiter", "item_delimiter"], ("a", ";;", '"', "§", 1)),
    "workers": (0, 1.5, True),
    "base": (1, np.inf, "e"),
    "draws": (1, 10**8 + 1),
    "shift": (0.5,),
    "names": ("ab", ("a",)),
    "columns": ("ab", (0,), (0, 1.5), (slice("a"), 0), (slice(0, 1, 0), 0)),
}
FUNCTION_PARAMETER_PAIRS = [
    (function, name)
    for function in POSITIONAL_ARGS_BY_FUNCTION
    for name in inspect.signature(function).parameters
    if name in INVALID_VALUES_BY_PARAMETER
]


@pytest.mark.parametrize(
    ("function", "name"), FUNCTION_PARAMETER_PAIRS, ids=lambda value: getattr(value, "__name__", value)
)
def test_invalid_value_error_names_parameter(function, name):
    required_kwargs = {"nodes": "rows"} if function is fo.Cover.from_matrix else {}
    for value in INVALID_VALUES_BY_PARAMETER[name]:
        kwargs = required_kwargs | {name: value}
        with pytest.raises(ValueError, match=f"{name} must be .*; got "):
            function(*POSITIONAL_ARGS_BY_FUNCTION[function], **kwargs)


@pytest.mark.parametrize(
    "function",
    [COMPARISON.complexes, COMPARISON.to_dict, COMPARISON.chance, lambda **kwargs: fo.pairwise([X], **kwargs)],
)
def test_invalid_match_threshold_is_rejected(function):
    for threshold in (-0.1, 1, True):
        with pytest.raises(ValueError, match="threshold must be"):
            function(threshold=threshold)


@pytest.mark.parametrize(
    "method", [COMPARISON.nmi, COMPARISON.matches, COMPARISON.complexes, COMPARISON.partition_entropies]
)
def test_invalid_positional_argument_is_rejected(method):
    with pytest.raises(ValueError, match="must be"):
        method("other")


def test_param_validation_accepts_boundary_values():
    assert COMPARISON.complexes(0).mmr == 1
    assert fo.compare(X, X, min_size=0, workers=np.int8(1), disjoint_pairs=0).f1 == 1
    assert COMPARISON.chance(draws=2, seed=0).observed == 1


@pytest.mark.parametrize(
    "function",
    [function for function in POSITIONAL_ARGS_BY_FUNCTION if not inspect.ismethod(function)],
    ids=lambda function: function.__name__,
)
def test_workers_is_keyword_only_and_first_parameter_is_positional(function):
    parameters = inspect.signature(function).parameters
    first_parameter = next(iter(parameters.values()))
    assert parameters["workers"].kind is inspect.Parameter.KEYWORD_ONLY
    assert first_parameter.kind is inspect.Parameter.POSITIONAL_OR_KEYWORD

"""Real Warp runs the same kernels, and its values and gradients are the independent answer."""

import ast
import importlib.util
import re
from pathlib import Path

import numpy as np
import pytest
import warp as wp

import crosswarp as cw

DIALECT = Path(__file__).with_name("dialect.py")
EXTENT = 8
STEP = 2**-9
# Warp's backward kernel never returns for these, so only finite differences can judge ours.
ENDLESS_ADJOINTS = {"jumps"}


@pytest.fixture(scope="module", autouse=True)
def quiet_warp(tmp_path_factory):
    wp.config.kernel_cache_dir = str(tmp_path_factory.mktemp("warp"))
    wp.init()


def import_file(path):
    specification = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def draw(random, parameter):
    kind, shape = parameter.type, (EXTENT,) * parameter.dimensions
    if kind == "bool":
        return np.asarray(random.random(shape) < 0.5)
    if kind == "int32":
        return np.asarray(random.integers(not shape, EXTENT if shape else 4, shape), np.int32)
    if kind[:3] in ("vec", "mat"):
        shape += tuple(map(int, kind[3:].rstrip("d")))
    is_double = kind == "float64" or kind.endswith("d")
    return np.asarray(random.uniform(-2, 2, shape), np.float64 if is_double else np.float32)


class Contest:
    """One kernel, one set of inputs, and a weight for each number that it leaves."""

    def __init__(self, ours, theirs):
        random = np.random.default_rng(list(ours.pair.kernel_name.encode()))
        self.ours, self.theirs, self.parameters = ours, theirs, ours.pair.parameters
        self.dim = (EXTENT,) * ours.pair.launch_dimensions
        self.inputs = [draw(random, parameter) for parameter in self.parameters]
        self.arrays = [at for at, each in enumerate(self.parameters) if each.dimensions]
        self.weights = {
            at: draw(random, self.parameters[at]) * self.parameters[at].written
            for at in self.arrays
            if self.inputs[at].dtype.kind == "f"
        }

    def run_ours(self):
        after = [value.copy() for value in self.inputs]
        self.ours.forward(self.dim, *after)
        gradients = {at: weight.copy() for at, weight in self.weights.items()}
        needed = [
            self.inputs[at].copy() if each.restored else after[at].copy()
            for at, each in enumerate(self.parameters)
        ]
        self.ours.backward(self.dim, *needed, adjoints=list(gradients.values()))
        return after, gradients

    def launch_theirs(self, inputs):
        arguments = [
            wp.array(value, dtype=declared.type.dtype, requires_grad=at in self.weights)
            if at in self.arrays
            else declared.type(*value.flatten().tolist())
            for at, (value, declared) in enumerate(zip(inputs, self.theirs.adj.args, strict=True))
        ]
        wp.launch(self.theirs, self.dim, arguments)
        return arguments

    def run_theirs(self):
        with wp.Tape() as tape:
            arguments = self.launch_theirs(self.inputs)
        after = {at: arguments[at].numpy().copy() for at in self.arrays}
        for at, weight in self.weights.items():
            arguments[at].grad.assign(weight)
        if self.theirs.key in ENDLESS_ADJOINTS:
            return after, {at: weight * np.nan for at, weight in self.weights.items()}
        tape.backward()
        return after, {at: arguments[at].grad.numpy() for at in self.weights}

    def slopes_of_theirs(self, at, place):
        """Finite differences of Warp's forward kernel. One side may cross a branch point."""

        def loss(step):
            inputs = [value.copy() for value in self.inputs]
            inputs[at][place] += step
            arguments = self.launch_theirs(inputs)
            return sum(
                np.vdot(np.float64(w), arguments[k].numpy()) for k, w in self.weights.items()
            )

        below, middle, above = loss(-STEP), loss(0), loss(STEP)
        return np.array([middle - below, (above - below) / 2, above - middle]) / STEP


def differences(found, wanted, tolerance):
    found, wanted = np.float64(found), np.float64(wanted)
    return ~(abs(found - wanted) <= tolerance * (abs(wanted) + 0.05 * (1 + abs(wanted).max())))


def excuse(pair):
    """Why Warp's adjoint may be wrong, if it may. docs/python.md explains each."""
    for node in ast.walk(ast.parse(pair.python_source)):
        is_static = isinstance(node, ast.For) and all(
            isinstance(bound, ast.Constant) for bound in node.iter.args
        )
        if isinstance(node, ast.While | ast.For) and not is_static:
            return "dynamic loop"
    if any(parameter.restored for parameter in pair.parameters):
        return "overwritten input"
    if re.search(r"atomic_(min|max)", pair.python_source):
        return "atomic extremum"
    return None


def compare(ours, theirs):
    """Whether the gradients agree. Where they do not, Warp's forward kernel must side with us."""
    contest = Contest(ours, theirs)
    our_values, our_gradients = contest.run_ours()
    their_values, their_gradients = contest.run_theirs()
    source = ours.pair.python_source
    for at, wanted in their_values.items():
        assert not differences(our_values[at], wanted, 5e-4).any(), (at, source)
    agree = True
    for at, wanted in their_gradients.items():
        for place in map(tuple, np.argwhere(differences(our_gradients[at], wanted, 2e-3))):
            found = our_gradients[at][place]
            slopes = contest.slopes_of_theirs(at, place)
            slack = 0.02 * (abs(found) + 0.5)
            assert slopes.min() - slack <= found <= slopes.max() + slack, (at, place, source)
            agree = False
    return agree


def compare_generated(folder, count, seed):
    pairs = list({pair.kernel_name: pair for pair in cw.generate(count, seed=seed)}.values())
    assert len(pairs) == count
    path = folder / f"generated{seed}.py"
    path.write_text(
        "".join(
            re.sub(r"(?<![\w.])get_\w+", rf"\g<0>_{number}", pair.python_source)
            for number, pair in enumerate(pairs)
        )
    )
    module = import_file(path)
    for kernel in cw.load(pairs):
        if not compare(kernel, getattr(module, kernel.pair.kernel_name)):
            assert excuse(kernel.pair), kernel.pair.python_source
            print(f"Warp's adjoint of {kernel.pair.kernel_name} is wrong: {excuse(kernel.pair)}")


def test_a_slice_of_generated_kernels(tmp_path):
    compare_generated(tmp_path, 30, seed=0)


@pytest.mark.corpus_full
@pytest.mark.parametrize("seed", range(1, 11))
def test_600_generated_kernels(tmp_path, seed):
    compare_generated(tmp_path, 60, seed)


@pytest.mark.corpus_full
def test_every_part_of_the_dialect(tmp_path):
    # Warp cannot compile the last kernel, because it pastes the name `new` into its C++.
    path = tmp_path / "dialect.py"
    path.write_text(DIALECT.read_text().rpartition("@wp.kernel")[0])
    theirs = [each for each in vars(import_file(path)).values() if isinstance(each, wp.Kernel)]
    ours = cw.load(cw.extract(kernel) for kernel in theirs)
    wrong = {b.key for a, b in zip(ours, theirs, strict=True) if not compare(a, b)}
    loops = {"dynamic_loops", "jumps", "search"}
    extrema = {"atomics", "tied_maximum"}
    assert wrong == loops | extrema | {"in_place", "remainder", "rounding", "vectors"}

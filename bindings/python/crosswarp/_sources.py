"""From a `@wp.kernel` object to a file that holds it and all that it uses."""

import ast
import inspect
import numbers
import re
import sys
import textwrap
import types
from typing import Any

WARP_TYPE = re.compile(r"float32|float64|int32|bool|(vec[2-4]|mat(22|33|44))[fd]?")


def type_name(value: object) -> str | None:
    if value in (float, int, bool):
        return value.__name__
    for name, candidate in vars(sys.modules["warp"]).items():
        if candidate is value and WARP_TYPE.fullmatch(name):
            return f"wp.{name}"
    return None


def literal(value: Any) -> str | None:
    if isinstance(value, type):
        return type_name(value)
    if isinstance(value, numbers.Integral):
        return repr(value if isinstance(value, bool) else int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    constructor = type_name(type(value))
    if not constructor:
        return None
    rows = (
        [[value]]
        if "float" in constructor or "int" in constructor
        else value
        if "mat" in constructor
        else [value]
    )
    convert = int if "int" in constructor else float
    return f"{constructor}({', '.join(repr(convert(number)) for row in rows for number in row)})"


class Collector:
    def __init__(self) -> None:
        self.imports = {"import warp as wp": None}
        self.definitions: list[str] = []
        self.seen: set[str] = set()

    def add_name(self, name: str, value: Any) -> None:
        """What cannot be written is left out, for the compiler to report where it is used."""
        self.seen.add(name)
        if isinstance(value, types.ModuleType):
            alias = "" if name == value.__name__ else f" as {name}"
            self.imports[f"import {value.__name__}{alias}"] = None
        elif isinstance(value, sys.modules["warp"].Function) and value.func:
            self.add_routine(value.func, "func", name)
        elif text := literal(value):
            self.definitions.append(f"{name} = {text}\n")

    def add_routine(self, function: Any, decorator: str, name: str) -> None:
        source = textwrap.dedent(inspect.getsource(function))
        tree = ast.parse(source).body[0]
        known = function.__globals__ | inspect.getclosurevars(function).nonlocals
        for node in ast.walk(tree):
            is_outer = isinstance(node, ast.Name) and node.id not in function.__code__.co_varnames
            if isinstance(node, ast.Name) and is_outer and node.id in known.keys() - self.seen:
                self.add_name(node.id, known[node.id])
        text = "".join(source.splitlines(keepends=True)[tree.lineno - 1 :])
        self.definitions.append(
            f"@wp.{decorator}\n{text.replace(f'def {function.__name__}', f'def {name}', 1)}"
        )


def source_of(kernel: object) -> str:
    if isinstance(kernel, str):
        return textwrap.dedent(kernel)
    function = getattr(kernel, "func", None)
    if not inspect.isfunction(function) or "warp" not in sys.modules:
        raise TypeError(f"a kernel is source text or a @wp.kernel, not {type(kernel).__name__}")
    collector = Collector()
    collector.add_routine(function, "kernel", function.__name__)
    return "\n\n".join(["\n".join(collector.imports) + "\n", *collector.definitions])

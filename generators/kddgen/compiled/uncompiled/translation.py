"""Rewrites a kernel's syntax tree, so that Python computes as numba does."""

import ast
import copy
import functools
import itertools
from pathlib import Path
from types import FunctionType
from typing import Any

OPERATIONS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and_",
    ast.BitOr: "or_",
    ast.BitXor: "xor",
}
"""Their names in the module `operator`. The rewritten code calls them `_op_add` and so on."""


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _call(function: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(_name(function), list(arguments), [])


class _Rewriter(ast.NodeTransformer):
    def __init__(self) -> None:
        self._numbers = itertools.count()

    def _held(self, value: ast.expr) -> tuple[ast.expr, ast.expr]:
        """An expression that computes a value, and one that gives it again."""
        if isinstance(value, ast.Name | ast.Constant):
            return value, value
        name = f"_held_{next(self._numbers)}"
        return ast.NamedExpr(ast.Name(name, ast.Store()), value), _name(name)

    def _operate(self, left: ast.expr, operator: ast.operator, right: ast.expr) -> ast.expr:
        """Numbers of one type need no help, and most are."""
        (first_left, left), (first_right, right) = self._held(left), self._held(right)
        alike = ast.Compare(_call("type", first_left), [ast.Is()], [_call("type", first_right)])
        helped = _call("_mixed", _name(f"_op_{OPERATIONS[type(operator)]}"), left, right)
        return ast.IfExp(alike, ast.BinOp(left, operator, right), helped)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        return self._operate(self.visit(node.left), node.op, self.visit(node.right))

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        """The target is computed twice, which is harmless, since indexes have no effects."""
        current = copy.deepcopy(node.target)
        current.ctx = ast.Load()
        value = self._operate(self.visit(current), node.op, self.visit(node.value))
        return ast.copy_location(ast.Assign([self.visit(node.target)], value), node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        if node.value is None:
            return ast.Pass()
        return ast.copy_location(ast.Assign([node.target], self.visit(node.value)), node)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        """numpy's truth values add up to at most 1, and Python's as numba's do."""
        self.generic_visit(node)
        return ast.IfExp(node, ast.Constant(True), ast.Constant(False))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        return _call("_inverted", node.operand) if isinstance(node.op, ast.Invert) else node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        """A cast of a literal is made once, as a global named for it."""
        match node:
            case ast.Call(ast.Name("u64"), [ast.Constant(int(number))]):
                return _name(f"_u64_{number}")
        self.generic_visit(node)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        """An index is cast to unsigned only to spare a test, and the cast is slow here."""
        match node.slice:
            case ast.Call(ast.Name("u64"), [index]):
                node.slice = index
        self.generic_visit(node)
        return node

    def _watched(self, loop: ast.For | ast.While) -> ast.stmt:
        self.generic_visit(loop)
        loop.body.insert(0, ast.If(_call("_is_time_to_look"), [ast.Expr(_call("_look"))], []))
        return loop

    def visit_For(self, node: ast.For) -> ast.stmt:
        return self._watched(node)

    def visit_While(self, node: ast.While) -> ast.stmt:
        return self._watched(node)


def _first_line(function: ast.FunctionDef) -> int:
    return function.decorator_list[0].lineno if function.decorator_list else function.lineno


@functools.cache
def _definitions(path: str) -> dict[int, ast.FunctionDef]:
    """A file's functions, by their first line."""
    top_level = ast.parse(Path(path).read_bytes()).body
    functions = (node for node in top_level if isinstance(node, ast.FunctionDef))
    return {_first_line(node): node for node in functions}


def rewritten(function: FunctionType) -> Any:
    """The code of a module that defines the function anew."""
    code = function.__code__
    original = _definitions(code.co_filename)[code.co_firstlineno]
    rewriter = _Rewriter()
    parameters = [ast.arg(parameter.arg) for parameter in original.args.args]
    definition = copy.copy(original)
    definition.args = ast.arguments([], parameters, None, [], [], None, original.args.defaults)
    definition.body = [rewriter.visit(statement) for statement in original.body]
    definition.decorator_list, definition.returns = [], None
    module = ast.fix_missing_locations(ast.Module([definition], []))
    return compile(module, code.co_filename, "exec")

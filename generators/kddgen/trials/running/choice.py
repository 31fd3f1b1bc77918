"""Chooses the runner for what a user gives."""

import os
from collections.abc import Collection, Sequence

from kddgen.errors import RecipeError
from kddgen.recipes.messages import show
from kddgen.trials.running.command import CommandRunner
from kddgen.trials.running.inline import InlineRunner, can_interrupt
from kddgen.trials.running.isolated import IsolatedRunner
from kddgen.trials.running.runner import Function, Runner

Program = Function | Sequence[str | os.PathLike[str]]
"""A function, or a command as a list of its arguments."""


def runner_for(
    program: Program, timeout: float, isolate: bool, placeholders: Collection[str]
) -> Runner:
    """A function runs in this process, unless that is unwanted or could not be interrupted."""
    if callable(program):
        is_inline = can_interrupt() and not isolate
        return (InlineRunner if is_inline else IsolatedRunner)(program, timeout)
    if not isinstance(program, list | tuple) or not program:
        raise RecipeError(
            f"{show(program)} is neither a function nor a command. A command is a list, such as "
            "['./program', '{input}', '{output}']."
        )
    return CommandRunner([str(argument) for argument in program], timeout, placeholders)

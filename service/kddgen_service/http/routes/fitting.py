"""The routes that fit an uploaded file. Nothing of its content may reach a log."""

import base64
from pathlib import Path

from pydantic import Field

from kddgen.compiled.stopping import StoppedError
from kddgen.engine.generator import Generator
from kddgen.errors import Fault, RecipeError
from kddgen.files.json import json_file
from kddgen.output.twin import Twin
from kddgen.recipes.base import Cost, Model
from kddgen.recipes.text import from_strings
from kddgen_service.http.transport.job import Context, Job, Reply


class FitSwitches(Model):
    """The options of a fit that only the service has."""

    picture: bool = Field(default=False, description="Add the report's picture, as a base64 PNG.")


def _without_path(error: RecipeError, upload: Path) -> RecipeError:
    """The upload's place on the server means nothing to its sender."""

    def reword(text: str) -> str:
        return text.replace(str(upload), upload.name)

    faults = tuple(Fault(fault.field, reword(fault.message)) for fault in error.faults)
    return RecipeError(reword(str(error)), faults=faults)


def fit(generator: Generator, context: Context, upload: Path) -> Job:
    """A twin's recipe, and the report of its fit."""
    assert generator.fitter
    fields = from_strings(context.request.query_params.multi_items())
    switches = FitSwitches.parse(
        {name: fields.pop(name, None) for name in FitSwitches.model_fields}
    )
    options = generator.fitter.options.parse(fields)

    def build() -> Reply:
        try:
            twin: Twin[object] = Twin(generator, upload, options)
            document = {"generator": twin.generator, "recipe": twin.recipe, "report": twin.report}
            if switches.picture:
                document["picture"] = base64.b64encode(twin.plot().png).decode()
        except StoppedError:
            raise
        except RecipeError as error:
            raise _without_path(error, upload) from None
        except Exception as error:
            blank = RuntimeError(f"{type(error).__name__}, whose text may quote the upload")
            raise blank.with_traceback(error.__traceback__) from None
        return Reply(json_file("fit.json", document))

    return Job(Cost(), None, build)

"""The record of matrices."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from kddgen.engine.kind import Answer, Kind, Question
from kddgen.files.file import JSON, of_bytes
from kddgen.kinds.matrices.dataset import Matrix
from kddgen.kinds.matrices.formats import FORMATS
from kddgen.kinds.matrices.plan import MatrixPlan
from kddgen.kinds.matrices.scoring.reading import read_found
from kddgen.kinds.matrices.scoring.request import ScoreRequest, Scores, score_cost

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _draw(plan: MatrixPlan) -> "Figure":
    from kddgen.kinds.matrices.preview import draw

    return draw(plan)


def _score(matrix: Matrix, request: ScoreRequest) -> Answer:
    from kddgen.kinds.matrices.scoring.measures import score

    document = score(matrix.plan, request).model_dump_json().encode() + b"\n"
    return Answer(of_bytes("scores.json", document, JSON))


def _read_found(matrix: Matrix, path: Path) -> dict[str, Any]:
    return {"found": read_found(path, matrix.shape[1])}


_SCORER = Question(
    description="Compares found clusters with the truth, which it regenerates from the recipe.",
    request=ScoreRequest,
    examples={"One cluster": {"found": [{"points": [0, 1, 2, 3], "dimensions": [0, 1]}]}},
    cost=score_cost,
    answer=_score,
    document=Scores,
    read_found=_read_found,
)

MATRICES = Kind("matrices", FORMATS, Matrix, _draw, scorer=_SCORER)

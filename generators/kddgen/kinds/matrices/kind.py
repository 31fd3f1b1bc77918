"""The record of matrices."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from kddgen.engine.kind import Answer, Kind, Question, Reader
from kddgen.files.file import JSON, of_bytes
from kddgen.kinds.matrices.dataset import Matrix
from kddgen.kinds.matrices.formats import FORMATS
from kddgen.kinds.matrices.plan import MatrixPlan
from kddgen.kinds.matrices.scoring.request import ScoreRequest, Scores, score_cost

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from kddgen.kinds.matrices.scoring.truth import TrueClusters


def _draw(plan: MatrixPlan) -> "Figure":
    from kddgen.kinds.matrices.named.preview import draw_columns
    from kddgen.kinds.matrices.preview import draw

    has_only_columns = plan.tables["data"].columns and not plan.cluster_count
    return draw_columns(plan) if has_only_columns else draw(plan)


def _score(subject: "Matrix | TrueClusters", request: ScoreRequest) -> Answer:
    from kddgen.kinds.matrices.scoring.truth import score

    scores = score(subject.plan if isinstance(subject, Matrix) else subject, request)
    document = json.dumps(scores.to_fields(), separators=(",", ":")) + "\n"
    return Answer(of_bytes("scores.json", document.encode(), JSON))


def _read_truth(path: Path) -> "TrueClusters":
    from kddgen.kinds.matrices.scoring.truth import TrueClusters

    return TrueClusters(path)


_SCORER = Question(
    description="Compares found clusters with the truth, which it regenerates from the recipe.",
    request=ScoreRequest,
    examples={"One cluster": {"found": [{"points": [0, 1, 2, 3], "dimensions": [0, 1]}]}},
    cost=score_cost,
    answer=_score,
    document=Scores,
    read_found=lambda _, path: {"found": path},
)
_READER = Reader(lambda path: path.name.lower().endswith((".true", ".true.gz")), _read_truth)

MATRICES = Kind("matrices", FORMATS, Matrix, _draw, scorer=_SCORER, reader=_READER)

"""The runs of an evaluation, as a table and as a picture."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kddgen.errors import RecipeError
from kddgen.output.batch.labels import label
from kddgen.recipes.messages import show, suggest
from kddgen.trials.evaluation.journal import Record

if TYPE_CHECKING:
    import pandas as pd

    from kddgen.output.picture import Picture


@dataclass(frozen=True)
class Results:
    """A record for each run of an algorithm on a dataset."""

    records: list[Record]
    swept: Sequence[str]
    measures: Sequence[str]
    plotted: Sequence[str]

    def __len__(self) -> int:
        return len(self.records)

    def __iter__(self) -> Iterator[Record]:
        return iter(self.records)

    @property
    def failures(self) -> list[Record]:
        """The runs whose status is not `ok`."""
        return [record for record in self.records if record["status"] != "ok"]

    def __repr__(self) -> str:
        return f"<Results of {len(self)} runs, of which {len(self.failures)} failed>"

    def __str__(self) -> str:
        """Means over the repeats."""
        groups: dict[tuple[str, ...], list[Record]] = defaultdict(list)
        for record in self.records:
            groups[tuple(label(record[name]) for name in ("algorithm", *self.swept))].append(record)
        numbers = [*self.plotted, "seconds"]
        table = [["algorithm", *self.swept, *numbers, "ok"]]
        for names, records in sorted(groups.items(), key=lambda group: group[0][0]):
            good = [record for record in records if record["status"] == "ok"]
            means = [
                f"{statistics.fmean(r[n] for r in good):.3f}" if good else "-" for n in numbers
            ]
            table.append([*names, *means, f"{len(good)}/{len(records)}"])
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in table)

    def to_frame(self) -> "pd.DataFrame":
        """The table of results.csv. A failed run has no scores."""
        import pandas as pd

        rows = ({k: v for k, v in record.items() if v != "" or k == "error"} for record in self)
        return pd.DataFrame(rows, columns=list(self.records[0]))

    def plot(self, *measures: str) -> "Picture":
        """The measures and the time against the first swept field, with the range over seeds."""
        from kddgen.output.picture import render
        from kddgen.trials.evaluation.plot import draw

        for name in measures:
            if name not in self.measures:
                raise RecipeError(f"{show(name)} is not a measure. {suggest(name, self.measures)}")
        return render(lambda: draw(self.records, self.swept, measures or self.plotted))

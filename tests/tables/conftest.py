import numpy as np
import pandas as pd
import pytest

import kddgen


def _homes(rows, seed):
    """Categories, whole numbers, a heavy tail, a curve, a rule and cells missing by cause."""
    random = np.random.default_rng(seed)
    town = random.integers(0, 5, rows)
    area = np.rint(np.exp(4 + 0.15 * town + 0.3 * random.normal(size=rows))).astype(np.int64)
    age = random.uniform(0, 90, rows).round(1)
    rent = (area * (9 + (age - 45) ** 2 / 300) * random.lognormal(0, 0.08, rows)).round(2)
    rooms = pd.array(1 + area // 40, "Int64")
    rooms[random.random(rows) < 0.05] = pd.NA
    towns = np.array(["=Aa", "Bø, east", 'the "C"', "?", "d's"], object)
    return pd.DataFrame(
        {
            "town": np.where(random.random(rows) < 0.1, None, towns[town]),
            "area": area,
            "age, years": age,
            "rent": np.where(random.random(rows) < 0.05 + 0.4 * (age > 60), np.nan, rent),
            "rooms": rooms,
            "class": area > 80,
            "+score": random.normal(size=rows),
        }
    )


@pytest.fixture(scope="session")
def make_homes():
    return _homes


@pytest.fixture(scope="session")
def homes():
    return _homes(3000, 0)


@pytest.fixture(scope="session")
def twin(homes):
    return kddgen.fit_table(homes)

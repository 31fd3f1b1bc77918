"""The service's settings, read from `KDDGEN_*` variables."""

from typing import Annotated

from pydantic import BeforeValidator, ByteSize, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from kddgen.errors import RecipeError
from kddgen.recipes.values import WHOLE

_Count = Annotated[int, Field(ge=1), WHOLE]
_Seconds = Annotated[float, Field(gt=0)]
_Origins = Annotated[
    list[str],
    NoDecode,
    BeforeValidator(lambda v: v.replace(",", " ").split() if isinstance(v, str) else v),
]


class Settings(BaseSettings):
    """docs/deployment.md explains each of them."""

    model_config = SettingsConfigDict(env_prefix="KDDGEN_", frozen=True)

    api_key: Annotated[SecretStr, Field(min_length=1)] | None = None
    cors_origins: _Origins = []
    root_path: Annotated[str, Field(pattern=r"^(/[\w.~-]+)*$")] = ""

    max_body_bytes: ByteSize = ByteSize(32_000_000)
    max_upload_bytes: ByteSize = ByteSize(500_000_000)
    max_output_bytes: ByteSize = ByteSize(100_000_000_000)
    max_plan_size: _Count = 20_000_000
    max_work: _Count = 100_000_000_000
    max_batch_datasets: _Count = 10_000

    max_downloads: _Count = 96
    max_analyses: _Count = 4
    max_queue: Annotated[int, Field(ge=0), WHOLE] = 256
    queue_seconds: _Seconds = 60
    work_seconds: _Seconds = 100
    stall_seconds: _Seconds = 60
    busy_stall_seconds: _Seconds = 3
    drain_seconds: _Count = 20


def load_settings() -> Settings:
    """The environment's settings, or a refusal that names the variable but not its value."""
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise RecipeError(f"KDDGEN_{str(first['loc'][0]).upper()}: {first['msg']}.") from None

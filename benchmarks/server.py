"""The service, with one more route that streams constant bytes: the ceiling for any download."""

import sys

from fastapi.responses import StreamingResponse

from kddgen_service.http.app import create_app
from kddgen_service.http.server import serve

CHUNK = memoryview(bytes(1 << 20))


def with_ceiling(capacity):
    app = create_app(capacity)

    @app.get("/constant")
    async def constant(size: int):
        async def chunks():
            for start in range(0, size, len(CHUNK)):
                yield CHUNK[: size - start]

        return StreamingResponse(chunks())

    return app


if __name__ == "__main__":
    serve("127.0.0.1", int(sys.argv[1]), with_ceiling)

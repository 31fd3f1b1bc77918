FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY generators generators
COPY service service
RUN python -m venv /opt/kddgen \
    && /opt/kddgen/bin/pip install --no-cache-dir --constraint constraints.txt ".[parquet]"

FROM python:3.13-slim
COPY --from=build /opt/kddgen /opt/kddgen
ENV PATH=/opt/kddgen/bin:$PATH NUMBA_CACHE_DIR=/opt/kddgen/kernels
# Any user can read these. On another processor model than the builder's, each start compiles again.
RUN kddgen warm && chmod -R a+rX /opt/kddgen/kernels
# With a read-only root, matplotlib still needs a folder to write to, and so do uploads.
ENV MPLCONFIGDIR=/dev/shm/matplotlib
VOLUME /tmp
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
CMD ["kddgen", "serve", "--host", "0.0.0.0", "--port", "8000"]

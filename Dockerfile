ARG BASE=python:3.13-slim-bookworm

# The libraries alone, so that this stage is rebuilt only when the lock changes.
FROM ${BASE} AS libraries
RUN python -m pip install --no-cache-dir uv==0.14.0
ENV UV_PROJECT_ENVIRONMENT=/opt/approxlab \
    UV_COMPILE_BYTECODE=1 \
    UV_NO_CACHE=1 \
    UV_PYTHON_DOWNLOADS=never
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-default-groups --extra cluster --no-install-project

# The package. Its build hook brings its own npm, and fetches the locked browser libraries.
FROM libraries AS package
COPY README.md ./
COPY static static
COPY app app
RUN uv sync --locked --no-default-groups --extra cluster --no-editable

FROM ${BASE}
LABEL org.opencontainers.image.title="ApproxLab" \
      org.opencontainers.image.description="Approximate functions with small neural networks, and watch them learn."
# The base has no bytecode for the standard library, and the user cannot write any, so without
# this every worker would compile it again as it starts.
RUN python -m compileall -q -j 0 -x '/(test|idlelib|site-packages)/' \
        "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" \
    && useradd --uid 10001 --user-group --no-log-init --home-dir /data approxlab \
    && install -d -o approxlab -g approxlab /data
COPY --from=package /opt/approxlab /opt/approxlab
# On an address other than loopback the server requires a token. Unless APPROXLAB_TOKEN gives
# one, it generates one and prints it as a link.
ENV PATH=/opt/approxlab/bin:$PATH \
    APPROXLAB_HOST=0.0.0.0 \
    APPROXLAB_PORT=8000 \
    APPROXLAB_DATA_DIR=/data
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s CMD ["python", "-c", "\
import http.client, os, sys; \
server = http.client.HTTPConnection('127.0.0.1', int(os.environ['APPROXLAB_PORT']), timeout=4); \
server.request('GET', '/api/v1/health'); \
sys.exit(server.getresponse().status != 200)"]
# No shell in between, so that SIGTERM reaches the server.
ENTRYPOINT ["approxlab"]
CMD ["serve"]

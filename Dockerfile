FROM python:3.11-slim AS build
# Add ",text" to read wall labels.
ARG EXTRAS=server,postgres
WORKDIR /source
COPY pyproject.toml README.md ./
COPY shared shared
COPY server server
COPY edge edge
RUN python -m venv /opt/artglance \
    && /opt/artglance/bin/pip install --no-cache-dir ".[${EXTRAS}]"

FROM python:3.11-slim
COPY --from=build /opt/artglance /opt/artglance
RUN useradd --uid 10001 --no-create-home artglance \
    && install -d -o artglance -m 700 /data
USER 10001
ENV PATH=/opt/artglance/bin:$PATH ARTGLANCE_DATA=/data ARTGLANCE_HOST=0.0.0.0 ARTGLANCE_PORT=8000
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=10m \
    CMD ["python", "-c", "import http.client as h, os, sys; c = h.HTTPConnection('127.0.0.1', int(os.environ['ARTGLANCE_PORT'])); c.request('GET', '/health'); sys.exit(c.getresponse().status != 200)"]
CMD ["artglance", "serve"]

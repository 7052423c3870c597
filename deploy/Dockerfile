# From the repository's root: docker build -f deploy/Dockerfile -t saidwhy .
FROM python:3.11-slim-bookworm AS build
ARG EXTRAS=local,postgres,redis
ENV PATH=/opt/saidwhy/bin:$PATH HF_HOME=/opt/models PIP_NO_CACHE_DIR=1
RUN python -m venv /opt/saidwhy
# First and by itself, or sentence-transformers would bring gigabytes of CUDA.
RUN pip install --no-deps --index-url https://download.pytorch.org/whl/cpu torch==2.13.0+cpu
WORKDIR /source
COPY . .
RUN pip install -c constraints.txt ".[$EXTRAS]"
RUN python -c "from saidwhy.detectors.reading.local import shared_models; shared_models().load()" \
    && chmod -R a+rX /opt/models

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp saidwhy \
    && install -d -o saidwhy -g saidwhy /data
COPY --from=build /opt/saidwhy /opt/saidwhy
COPY --from=build /opt/models /opt/models
# torch would otherwise start a thread for each of the node's cores, whatever the container's share.
ENV PATH=/opt/saidwhy/bin:$PATH \
    HF_HOME=/opt/models \
    HF_HUB_OFFLINE=1 \
    OMP_NUM_THREADS=1 \
    SAIDWHY_HOST=0.0.0.0 \
    SAIDWHY_ADMIN_HOST=0.0.0.0 \
    SAIDWHY_DATA_DIR=/data
USER 10001:10001
WORKDIR /data
EXPOSE 8080 9464
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["python", "-c", \
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', 9464); c.request('GET', '/readyz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["saidwhy"]
CMD ["serve"]

# From the repository's root:
#     docker build -f deploy/Dockerfile -t roadqa .
#     docker build -f deploy/Dockerfile -t roadqa:gpu --build-arg TORCH_INDEX=https://pypi.org/simple .

FROM node:22-bookworm-slim AS node

FROM python:3.11-slim-bookworm AS build
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules /usr/local/lib/node_modules
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source

# PyPI's build brings CUDA's libraries, about 3 GB. The host needs only the driver.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY requirements.txt .
RUN python3 -m venv /opt/roadqa
RUN /opt/roadqa/bin/pip install --index-url "$TORCH_INDEX" "$(grep '^torch==' requirements.txt)"
RUN /opt/roadqa/bin/pip install -r requirements.txt
COPY . .
RUN /opt/roadqa/bin/pip install --no-deps .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --no-create-home roadqa && install -d -m 700 -o roadqa /data /backups
COPY --from=build /opt/roadqa /opt/roadqa
# Libraries keep their font lists and compiled code under HOME.
ENV PATH=/opt/roadqa/bin:$PATH ROADQA_DATA=/data HOME=/tmp
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=15s --start-period=5m \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["roadqa"]
CMD ["serve", "--host", "0.0.0.0"]

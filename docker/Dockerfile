# docker build -f docker/Dockerfile -t synthrender .
ARG BASE=debian:trixie-slim
FROM ${BASE}

# Debian's versions move with its security updates, so they are not pinned.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3 python3-venv \
        libx11-6 libxrender1 libxfixes3 libxi6 libxxf86vm1 libxkbcommon0 libsm6 libgl1 libegl1 libgl1-mesa-dri \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md LICENSE /src/
COPY assets /src/assets
COPY recipes /src/recipes
COPY synthrender /src/synthrender
RUN python3 -m venv /opt/synthrender \
    && /opt/synthrender/bin/pip install --no-cache-dir "/src[sleap]" \
    && rm -rf /src

# With --gpus, NVIDIA's runtime mounts its EGL library but not the file that tells OpenGL about it.
COPY docker/10_nvidia.json /usr/share/glvnd/egl_vendor.d/
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics \
    PATH=/opt/synthrender/bin:$PATH \
    HOME=/tmp

# As a volume, /tmp stays writable under --read-only.
VOLUME /tmp
WORKDIR /data
ENTRYPOINT ["synthrender"]
CMD ["--help"]

# Build Rumpus's image first, in its checkout: docker build -t rumpus -f ops/Dockerfile .
ARG RUMPUS_IMAGE=rumpus

FROM ${RUMPUS_IMAGE}
USER root
COPY pyproject.toml /game/
COPY starter_package /game/starter_package
RUN pip --python /opt/rumpus/bin/python install --no-cache-dir /game
USER 10001:10001
CMD ["worker", "starter-name"]

# Every service runs from this one image. Build it from the repository's root.
ARG PYTHON_IMAGE=python:3.13-slim

FROM ${PYTHON_IMAGE} AS build
RUN python -m venv --without-pip /opt/rumpus
COPY requirements.txt /source/
RUN pip --python /opt/rumpus/bin/python install --no-cache-dir -r /source/requirements.txt
COPY . /source
RUN pip --python /opt/rumpus/bin/python install --no-cache-dir --no-deps /source

FROM ${PYTHON_IMAGE}
COPY --from=build /opt/rumpus /opt/rumpus
ENV PATH=/opt/rumpus/bin:$PATH PYTHONUNBUFFERED=1
USER 10001:10001
ENTRYPOINT ["rumpus"]

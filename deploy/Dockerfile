# From the repository's root: docker build -f deploy/Dockerfile -t dagwire .
FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack --pack-destination /tmp

FROM node:24-bookworm-slim
# tini reaps what killed tasks leave behind, and ps finds the children of a cancelled command.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates procps python3 python3-venv tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node /app /app/dags /data /opt/python
USER 1000:1000
WORKDIR /app
# For python() tasks and Airflow's DAG files: --build-arg AIRFLOW_VERSION=3.1.8 --build-arg PYTHON_PACKAGES="pandas"
ARG AIRFLOW_VERSION=""
ARG PYTHON_PACKAGES=""
ENV PATH=/opt/python/bin:$PATH PIP_NO_CACHE_DIR=1
# Airflow is installed with the versions that its release was tested with, and then pinned against your packages.
RUN python3 -m venv /opt/python \
  && if [ -n "$AIRFLOW_VERSION" ]; then \
    pip install "apache-airflow==$AIRFLOW_VERSION" \
      --constraint "https://raw.githubusercontent.com/apache/airflow/constraints-$AIRFLOW_VERSION/constraints-3.11.txt"; \
  fi \
  && if [ -n "$PYTHON_PACKAGES" ]; then \
    pip install ${AIRFLOW_VERSION:+apache-airflow==$AIRFLOW_VERSION} $PYTHON_PACKAGES; \
  fi
# The optional packages that your tasks need.
ARG DRIVERS="@kubernetes/client-node@1 @aws-sdk/client-s3 mysql2 zod"
RUN --mount=from=build,source=/tmp,target=/build \
  echo '{ "type": "module" }' > package.json \
  && npm install /build/dagwire-*.tgz $DRIVERS \
  && npm cache clean --force
ENV PATH=/app/node_modules/.bin:$PATH
EXPOSE 4800
ENTRYPOINT ["tini", "--", "dagwire"]
CMD ["start", "--host", "0.0.0.0", "--data", "/data"]

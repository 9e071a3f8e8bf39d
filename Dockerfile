# Two targets. Each holds the model and Open-i's reports, so it starts offline.
#   docker build -t cxrdraft:cpu .
#   docker build -t cxrdraft:gpu --target gpu --build-arg CUDA=13.0 .

# Any Debian with Python 3.11 or later, its headers, pip and venv.
ARG BASE=python:3.11-slim-bookworm

FROM $BASE AS base
ENV PATH=/opt/venv/bin:$PATH \
    PIP_NO_CACHE_DIR=1 \
    PIP_DISABLE_PIP_VERSION_CHECK=1 \
    PYTHONUNBUFFERED=1
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp cxrdraft \
    && install -d -o cxrdraft -g cxrdraft -m 700 /var/lib/cxrdraft /tmp/cache \
    && python -m venv /opt/venv
ENV CXRDRAFT_HOST=0.0.0.0 \
    CXRDRAFT_CACHE_DIR=/tmp/cache \
    CXRDRAFT_DATA_DIR=/var/lib/cxrdraft \
    HF_HUB_OFFLINE=1
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=120s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ.get('CXRDRAFT_PORT') or 8000)); c.request('GET', '/readyz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["cxrdraft"]
CMD ["serve"]

FROM base AS wheel
WORKDIR /src
COPY pyproject.toml README.md ./
COPY app app
COPY models models
COPY index index
RUN pip wheel --no-deps --wheel-dir /wheels .

# The whole stack. PyPI's torch brings its CUDA libraries, and the host supplies the driver.
# Dependencies come first, so that a change to the code does not fetch them again.
FROM base AS gpu
# Triton, to which torch hands some operations on CUDA, compiles C as it runs.
RUN apt-get update \
    && apt-get install -y --no-install-recommends gcc libc6-dev \
    && rm -rf /var/lib/apt/lists/*
ARG CUDA=13.0
COPY requirements/all.txt requirements/cuda-$CUDA.txt /opt/requirements/
RUN pip install -r /opt/requirements/cuda-$CUDA.txt \
    && python -c "import torch; assert torch.version.cuda == '$CUDA', torch.version.cuda"
# The lock, less torch and what each release of it pins for itself.
RUN --mount=from=wheel,source=/wheels,target=/wheels \
    grep -vE '^(torch|torchvision|triton|sympy|mpmath|nvidia-.*|cuda-.*)==' \
        /opt/requirements/all.txt > /opt/requirements/rest.txt \
    && pip install -c /opt/requirements/rest.txt -r /opt/requirements/cuda-$CUDA.txt \
        "$(echo /wheels/*.whl)[postgres]"
ENV CXRDRAFT_DEVICE=cuda \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001:10001

# The light install.
FROM base AS cpu
COPY requirements/serve.txt /opt/requirements/
RUN pip install --no-deps -r /opt/requirements/serve.txt \
    && find /opt/venv -type d -name tests -prune -exec rm -r {} + \
    && find /opt/venv -path '*/torchxrayvision/data/*' -type f ! -name NLMCXR_reports.tgz -delete
RUN --mount=from=wheel,source=/wheels,target=/wheels pip install --no-deps /wheels/*.whl
ENV CXRDRAFT_DEVICE=cpu
USER 10001:10001

"""The deployment files, read by the tools that will run them."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import httpx
import pytest
import yaml

from cxrdraft.service.monitoring.metrics import Metrics
from cxrdraft.service.pacs import PacsSettings
from cxrdraft.service.settings import Settings
from service.servers import behind_nginx
from serving import free_port, program, serving

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
DASHBOARD = DEPLOY / "grafana/dashboards/cxrdraft.json"


def run(*command, **environment):
    result = subprocess.run(
        command, capture_output=True, text=True, cwd=ROOT, env=os.environ | environment
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def compose(*arguments, **environment):
    command = [shutil.which("docker-compose")]
    if not command[0]:
        command = [program("docker"), "compose"]
        if subprocess.run([*command, "version"], capture_output=True).returncode:
            pytest.skip("needs docker compose")
    arguments = ["--env-file", os.devnull, *arguments, "config"]
    return yaml.safe_load(run(*command, *arguments, **environment))["services"]


def test_compose_runs_the_service_with_redis():
    assert set(compose()) == {"cxrdraft", "redis"}


def test_compose_profiles():
    services = compose("--profile", "*", CXRDRAFT_API_KEYS="key", ORTHANC_PASSWORD="word")
    stages = re.findall(r"^FROM \S+ AS (\S+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    assert {services[name]["build"]["target"] for name in ("cxrdraft", "cxrdraft-gpu")} < {*stages}
    assert services["orthanc"]["environment"]["CXRDRAFT_API_KEY"] == "key"
    assert ":word@orthanc" in services["cxrdraft"]["environment"]["CXRDRAFT_PACS_URL"]
    for service in services.values():
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", ()))
        mounted = [v["source"] for v in service.get("volumes", ()) if v["type"] == "bind"]
        assert all(Path(source).is_dir() for source in mounted)


def test_compose_takes_a_sites_own_port_and_redis():
    service = compose(CXRDRAFT_PORT="9000", CXRDRAFT_REDIS_URL="redis://cache")["cxrdraft"]
    (port,) = service["ports"]
    assert (port["published"], str(port["target"])) == ("9000", "8000")
    assert service["environment"]["CXRDRAFT_PORT"] == "8000"
    assert service["environment"]["CXRDRAFT_REDIS_URL"] == "redis://cache"


@pytest.mark.parametrize(("overlay", "image", "gpus"), [("base", "cpu", None), ("gpu", "gpu", 1)])
def test_kubernetes(overlay, image, gpus):
    built = yaml.safe_load_all(run(program("kustomize"), "build", DEPLOY / "kubernetes" / overlay))
    objects = {(item["kind"], item["metadata"]["name"]): item for item in built}
    pod = objects["Deployment", "cxrdraft"]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    assert container["image"] == f"cxrdraft:{image}"
    assert container["resources"]["limits"].get("nvidia.com/gpu") == gpus
    assert pod["terminationGracePeriodSeconds"] > Settings().shutdown_timeout_seconds + 5
    assert objects["HorizontalPodAutoscaler", "cxrdraft"]["spec"]["minReplicas"] == 2
    variables = objects["ConfigMap", container["envFrom"][0]["configMapRef"]["name"]]["data"]
    settings = Settings(**{k.removeprefix("CXRDRAFT_").lower(): v for k, v in variables.items()})
    assert ("Service", httpx.URL(settings.redis_url.get_secret_value()).host) in objects


def test_only_real_settings_are_set():
    files = [ROOT / "Dockerfile", *DEPLOY.glob("kubernetes/*/*"), *DEPLOY.glob("nginx/*")]
    used = {name for file in files for name in re.findall(r"CXRDRAFT_(\w+)", file.read_text())}
    known = {*Settings.model_fields, *PacsSettings.model_fields, "data_dir", "cache_dir"}
    assert {name.lower() for name in used} <= known


def test_only_real_metrics_are_watched():
    suffixes = ("", "_total", "_info", "_bucket", "_sum", "_count")
    known = {family.name + end for family in Metrics().registry.collect() for end in suffixes}
    text = DASHBOARD.read_text() + (DEPLOY / "prometheus/alerts.yml").read_text()
    assert set(re.findall(r"(?<!:)cxrdraft_\w+", text)) <= known


def test_alerts_fire_when_they_should():
    run(program("promtool"), "check", "config", DEPLOY / "prometheus/prometheus.yml")
    assert "SUCCESS" in run("promtool", "test", "rules", Path(__file__).with_name("alerts.yml"))


def test_the_dashboards_queries_parse(tmp_path):
    panels = json.loads(DASHBOARD.read_text().replace("$__rate_interval", "1m"))["panels"]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    rules = [{"record": f"query{i}", "expr": query} for i, query in enumerate(queries)]
    (tmp_path / "rules.yml").write_text(json.dumps({"groups": [{"name": "g", "rules": rules}]}))
    checked = run(program("promtool"), "check", "rules", tmp_path / "rules.yml")
    assert f"{len(queries)} rules found" in checked


def test_the_tls_recipe_serves_past_a_dead_replica(drafter, chest, tmp_path):
    with (
        serving(drafter, api_keys="key") as service,
        behind_nginx(tmp_path, free_port(), service.client.base_url.port) as client,
    ):
        client.headers = service.client.headers
        answer = client.post("/report?indication=PRIVATE", content=chest.read_bytes())
        assert client.get("/metrics").status_code == 404
    assert answer.json()["sections"]["indication"] == "PRIVATE"
    logs = "".join(file.read_text() for file in sorted(tmp_path.glob("*.log")))
    line = json.loads(logs.splitlines()[0])
    assert "PRIVATE" not in logs
    assert line["request_id"] == answer.headers["x-request-id"]
    assert len(line["upstream"].split(", ")) == 2

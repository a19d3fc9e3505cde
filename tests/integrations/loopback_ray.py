"""A Ray cluster of one node that keeps to 127.0.0.1. It prints its address, and ends with standard input."""

import os
import sys
from unittest import mock

ENVIRONMENT = {
    # Ray's switch for one machine alone. Without it, Ray finds its address by connecting a socket to a public
    # DNS server, and listens on every interface.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_ENABLE_AUTO_CONNECT": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "ORT_DISABLE_TELEMETRY": "1",  # ONNX Runtime reports to Microsoft from its import on.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}

if __name__ == "__main__":
    os.environ.update(ENVIRONMENT)
    import ray
    from ray._private.node import Node

    if ray._private.ray_constants.ENABLE_RAY_CLUSTER:
        sys.exit("This release of Ray would not keep to loopback.")
    # Even with the dashboard and usage statistics off, the API server asks cloud metadata addresses where it
    # is. The other two only cost time. If Ray renames one, the patch fails and nothing starts.
    unwanted = dict.fromkeys(["start_api_server", "start_monitor", "start_log_monitor"], mock.DEFAULT)
    with mock.patch.multiple(Node, **unwanted):
        cluster = ray.init(
            "local",
            num_cpus=2,
            num_gpus=1,  # It is only counted, and need not exist.
            resources={"TPU": 0},  # Of a TPU, too, Ray would ask a metadata address.
            object_store_memory=100 * 2**20,
            include_dashboard=False,
            log_to_driver=False,
            _node_ip_address="127.0.0.1",
            _temp_dir=sys.argv[1],
            _system_config={"enable_metrics_collection": False, "enable_worker_prestart": False},
        )
    print(cluster.address_info["gcs_address"], flush=True)
    sys.stdin.read()
    ray.shutdown()

"""A RabbitMQ 4 of the run's own, whose queues are quorum queues unless they are declared otherwise."""

import json
import os
import socket
from pathlib import Path

from tests.support.servers import find_program, free_ports

ENVIRONMENT = {"LANG": "C.UTF-8"}
_VHOST = "tests"
_PERMISSIONS = {  # each user's configure, write and read
    "admin": (".*", ".*", ".*"),
    "billing": ("^billing", "^billing", "^billing"),
    "reader": ("^$", "^$", "^billing"),
}


def url(port, user):
    return f"amqp://{user}:dummy@127.0.0.1:{port}/{_VHOST}"


def command(folder):
    program = Path(find_program("rabbitmq-server", "rabbitmq/lib/rabbitmq/sbin", on_path=False))
    port, distribution, epmd = free_ports(3)
    definitions = {
        "vhosts": [{"name": _VHOST, "metadata": {"default_queue_type": "quorum"}}],
        "users": [{"name": name, "password": "dummy", "tags": []} for name in _PERMISSIONS],
        "permissions": [
            {"user": name, "vhost": _VHOST, "configure": configure, "write": write, "read": read}
            for name, (configure, write, read) in _PERMISSIONS.items()
        ],
    }
    (folder / "definitions.json").write_text(json.dumps(definitions))
    (folder / "rabbitmq.conf").write_text(
        f"listeners.tcp.1 = 127.0.0.1:{port}\n"
        "distribution.listener.interface = 127.0.0.1\n"
        "default_queue_type = quorum\n"
        f"load_definitions = {folder}/definitions.json\n"
    )
    settings = {
        "PATH": f"{program.parents[3] / 'bin'}:{os.environ['PATH']}",
        "ERL_EPMD_ADDRESS": "127.0.0.1",
        "ERL_EPMD_PORT": epmd,
        "RABBITMQ_NODENAME": "tests@localhost",
        "RABBITMQ_DIST_PORT": distribution,
        "RABBITMQ_CONF_ENV_FILE": folder / "none",
        "RABBITMQ_CONFIG_FILE": folder / "rabbitmq.conf",
        "RABBITMQ_ENABLED_PLUGINS_FILE": folder / "plugins",
        "RABBITMQ_MNESIA_BASE": folder / "queues",
        "RABBITMQ_LOG_BASE": folder,
        "RABBITMQ_LOGS": "-",
        "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "+sbwt none +sbwtdcpu none +sbwtdio none -start_epmd false",
    }
    # Erlang's port mapper runs in the foreground, so that it ends with the broker.
    script = ["sh", "-c", 'epmd & exec "$0"', program]
    return port, ["env", *(f"{name}={value}" for name, value in settings.items()), *script]


def prepare(port):
    """Raises OSError until the broker listens, which it does once it has loaded the definitions."""
    socket.create_connection(("127.0.0.1", port), timeout=10).close()

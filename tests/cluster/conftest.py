"""A private Slurm of two nodes, on loopback, with its own key, ports and folders."""

import contextlib
import ipaddress
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

NODES = ["one", "two"]
PATIENCE = 120  # seconds

CONFIG = """
ClusterName=imgpre
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool-%n
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd-%n.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
PartitionName=all Nodes={nodes} Default=YES State=UP
"""
NODE = "NodeName={name} NodeHostname={host} NodeAddr=127.0.0.1 Port={port} CPUs=8\n"


def free_ports(count):
    with contextlib.ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [server.getsockname()[1] for server in servers]


def listening_address(port):
    """The IPv4 address that a port listens on, or None."""
    match = re.search(rf" (\w{{8}}):{port:04X} 0{{8}}:0000 0A ", Path("/proc/net/tcp").read_text())
    return match and ipaddress.ip_address(socket.ntohl(int(match[1], 16)))


class Slurm:
    def __init__(self, home):
        self.home = home
        self.daemons = []
        self.variables = {
            "SLURM_CONF": str(home / "slurm.conf"),
            "PATH": os.environ["PATH"] + ":/usr/sbin",
        }

    def ask(self, *command):
        """The output of one of Slurm's commands."""
        environment = {**os.environ, **self.variables}
        return subprocess.check_output(command, env=environment, text=True, timeout=PATIENCE)

    def wait_until(self, is_ready, what):
        deadline = time.monotonic() + PATIENCE
        while not is_ready():
            if time.monotonic() > deadline or any(d.poll() is not None for d in self.daemons):
                pytest.fail(f"gave up waiting for {what}:\n{(self.home / 'log').read_text()}")
            time.sleep(0.2)

    def wait_for_jobs(self):
        self.wait_until(lambda: not self.ask("squeue", "--noheader"), "the jobs")

    def launch(self, *command):
        with open(self.home / "log", "a") as log:
            environment = {**os.environ, **self.variables}
            self.daemons.append(subprocess.Popen(command, env=environment, stdout=log, stderr=log))

    def start(self):
        home, host = self.home, socket.gethostname().split(".")[0]
        ports = free_ports(1 + len(NODES))
        config = CONFIG.format(host=host, port=ports[0], home=home, nodes=",".join(NODES))
        for name, port in zip(NODES, ports[1:], strict=True):
            config += NODE.format(name=name, host=host, port=port)
        (home / "slurm.conf").write_text(config)
        (home / "munge.key").touch(0o600)
        (home / "munge.key").write_bytes(os.urandom(128))

        files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "seed")]
        self.launch("munged", "--foreground", f"--socket={home}/munge.socket", *files)
        self.wait_until((home / "munge.socket").exists, "munged")
        self.launch("slurmctld", "-D")
        self.wait_until(lambda: listening_address(ports[0]), "slurmctld")
        for name in NODES:
            self.launch("slurmd", "-D", "-N", name)
        self.wait_until(
            lambda: self.ask("sinfo", "-hN", "-o", "%t").split() == ["idle"] * len(NODES), "slurmd"
        )
        assert all(listening_address(port).is_loopback for port in ports)

    def stop(self):
        try:
            # The jobs are not children of the daemons, and would outlive them.
            if len(self.daemons) > 2:
                self.ask("scancel", "--partition=all")
                self.wait_for_jobs()
        finally:
            for daemon in reversed(self.daemons):
                daemon.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    daemon.wait(15)
                daemon.kill()
                daemon.wait()


@pytest.fixture(scope="session")
def slurm():
    if os.geteuid() != 0:
        pytest.fail("Slurm's daemons need root")
    # They listen on the address of the host's name.
    if not ipaddress.ip_address(socket.gethostbyname(socket.gethostname())).is_loopback:
        pytest.skip("this host's name does not lead to a loopback address")

    # So that a run which is told to end still stops the daemons.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Sockets need short paths, and munged a folder that anyone may enter.
    cluster = Slurm(Path(tempfile.mkdtemp(prefix="imgpre-slurm-", dir="/tmp")))
    cluster.home.chmod(0o755)
    try:
        cluster.start()
        yield cluster
    finally:
        try:
            cluster.stop()
        finally:
            shutil.rmtree(cluster.home)

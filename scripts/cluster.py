"""A one-machine HDFS, YARN and Memcached for tests, on loopback and without Docker.

    python -m scripts.cluster up && . .cluster/env
    python -m scripts.cluster down

Needs Linux, Java 17, Maven, a C compiler and memcached. Every `up` starts with an empty HDFS.
"""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
import time
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import click
import psutil
import requests

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "conf" / "test-cluster"
STATE = ROOT / ".cluster"
HOME = STATE / "hadoop"
JARS = HOME / "lib"
CONF = HOME / "conf"
LOGS = STATE / "logs"
PIDS = STATE / "pids"
CLASS_ARCHIVE = HOME / "classes.jsa"

DAEMONS = {
    "namenode": "org.apache.hadoop.hdfs.server.namenode.NameNode",
    "datanode": "org.apache.hadoop.hdfs.server.datanode.DataNode",
    "resourcemanager": "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager",
    "nodemanager": "org.apache.hadoop.yarn.server.nodemanager.NodeManager",
    "history": "org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer",
}
PORTS = "namenode webhdfs resourcemanager scheduler tracker yarn_web history history_web memcached"
SITE_FILES = {"dfs": "hdfs-site.xml", "yarn": "yarn-site.xml", "mapreduce": "mapred-site.xml"}
JAVA_FLAGS = [
    # These JVMs live for seconds, so starting fast matters more than running fast.
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-Xmn24m",
    "-Djava.net.preferIPv4Stack=true",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
]
START_SECONDS = 180


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
def up() -> None:
    """Start a fresh cluster and write .cluster/env."""
    for program in ("java", "mvn", "cc", "memcached"):
        if not shutil.which(program):
            raise click.ClickException(f"The test cluster needs {program} on PATH. Install it.")
    stop()
    shutil.rmtree(LOGS, ignore_errors=True)
    LOGS.mkdir(parents=True)
    install()
    ports = free_ports()
    configure(ports)
    try:
        if CLASS_ARCHIVE.exists():
            write_java_options(f"-XX:SharedArchiveFile={CLASS_ARCHIVE}")
            start(ports)
        else:
            write_java_options(f"-XX:DumpLoadedClassList={LOGS}/%p.classes")
            start(ports)
            archive_classes()
    except BaseException:
        stop()
        raise
    write_environment(ports)
    click.echo(f"The cluster is up. To use it: . {STATE / 'env'}")


@main.command()
def down() -> None:
    """Stop the cluster and delete its data. Jars and logs stay."""
    stop()


@main.command()
@click.argument("daemon", type=click.Choice(list(DAEMONS)))
def kill(daemon: str) -> None:
    """Kill one daemon, as a crash would."""
    kill_daemons(daemon)


@main.command()
@click.argument("daemon", type=click.Choice(list(DAEMONS)))
def revive(daemon: str) -> None:
    """Start a killed daemon on the data it had. It needs some seconds to be ready."""
    spawn(daemon)


def run(name: str, *command: str | Path) -> None:
    with open(LOGS / f"{name}.log", "w") as log:
        failed = subprocess.run(command, stdout=log, stderr=log, timeout=900).returncode
    if failed:
        raise failure(name)


def failure(name: str) -> click.ClickException:
    log = LOGS / f"{name}.log"
    return click.ClickException(f"{name} failed. {log} ends with:\n{log.read_text()[-3000:]}")


def install() -> None:
    """Lay out a Hadoop home from Maven's jars, unless the same ones are there."""
    pom, installed = SOURCES / "pom.xml", HOME / "pom.xml"
    if not installed.exists() or installed.read_bytes() != pom.read_bytes():
        shutil.rmtree(HOME, ignore_errors=True)
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", f"-DoutputDirectory={JARS}"]
        run("maven", "mvn", "--batch-mode", "--file", pom, *goal)
        # The test jars hold settings that would shadow ours, but also the pages HDFS needs to start.
        for jar in JARS.glob("*-tests.jar"):
            if jar.name.startswith("hadoop-hdfs"):
                with zipfile.ZipFile(jar) as pages:
                    pages.extractall(CONF, [name for name in pages.namelist() if name.startswith("webapps/")])
            jar.unlink()
        shutil.copy(pom, installed)
    (HOME / "bin").mkdir(exist_ok=True)
    for name in ("hadoop", "yarn"):
        shutil.copy(SOURCES / "launcher.sh", HOME / "bin" / name)
        (HOME / "bin" / name).chmod(0o755)
    run("compiler", "cc", "-shared", "-fPIC", "-o", HOME / "loopback.so", SOURCES / "loopback.c", "-ldl")


def free_ports() -> dict[str, int]:
    """Each checkout searches from its own place, below the range that outgoing connections use."""
    names = PORTS.split()
    ports: list[int] = []
    port = 20000 + zlib.crc32(bytes(ROOT)) % 500 * 20
    while len(ports) < len(names):
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            ports.append(port)
        port += 1
    return dict(zip(names, ports, strict=True))


def configure(ports: dict[str, int]) -> None:
    shutil.copytree(ROOT / "conf" / "hadoop", CONF, dirs_exist_ok=True)
    overrides = (SOURCES / "overrides.xml").read_text()
    for name, value in {**ports, "state": STATE}.items():
        overrides = overrides.replace(f"@{name}@", str(value))
    for setting in ElementTree.fromstring(overrides):
        family = setting.findtext("name", "").replace("yarn.app.", "").partition(".")[0]
        path = CONF / SITE_FILES.get(family, "core-site.xml")
        site = ElementTree.parse(path)
        site.getroot().append(setting)  # the last value of a name wins
        site.write(path)


def jar_path() -> str:
    return ":".join(map(str, sorted(JARS.glob("*.jar"))))


def write_java_options(class_sharing: str) -> None:
    # A class archive is used only if the class path begins with the jars it was made from.
    options = [*JAVA_FLAGS, class_sharing, "-cp", f"{jar_path()}:{CONF}"]
    (STATE / "java.options").write_text("".join(f'"{option}"\n' for option in options))


def archive_classes() -> None:
    """Run one job, and archive the classes it loaded so that later JVMs need not parse them again."""
    hadoop = HOME / "bin" / "hadoop"
    (streaming,) = JARS.glob("hadoop-streaming-*.jar")
    job = [
        "-input",
        f"file://{SOURCES}/pom.xml",
        "-output",
        "/tmp/first-job",
        "-mapper",
        "cat",
        "-reducer",
        "cat",
    ]
    run("first-job", hadoop, "jar", streaming, "-D", "mapreduce.job.maps=1", *job)
    # The daemons are still writing their lists, so a last line may be cut short.
    lines = (line for path in LOGS.glob("*.classes") for line in path.read_text().split("\n")[:-1])
    classes = HOME / "classes.txt"
    classes.write_text("".join(f"{line}\n" for line in dict.fromkeys(lines)))
    archive = f"-XX:SharedArchiveFile={CLASS_ARCHIVE}"
    listing = f"-XX:SharedClassListFile={classes}"
    run("class-archive", "java", "-Xshare:dump", listing, archive, "-cp", jar_path())
    write_java_options(archive)


def spawn(name: str, *command: str | Path) -> subprocess.Popen[bytes]:
    environment = {
        **os.environ,
        "JAVA_HOME": str(Path(shutil.which("java") or "").resolve().parent.parent),
        "HADOOP_HOME": str(HOME),
        "LD_PRELOAD": str(HOME / "loopback.so"),
    }
    with open(LOGS / f"{name}.log", "a") as log, open(PIDS, "a") as pids:
        daemon = subprocess.Popen(
            command or (HOME / "bin" / "hadoop", DAEMONS[name]),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=environment,
            start_new_session=True,
        )
        print(name, daemon.pid, psutil.Process(daemon.pid).create_time(), file=pids)
    return daemon


def start(ports: dict[str, int]) -> None:
    daemons: dict[str, subprocess.Popen[bytes]] = {}

    def wait_for(name: str, port: str, page: str, ready: Callable[[dict], object]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            for other, daemon in daemons.items():
                if daemon.poll() is not None:
                    raise failure(other)
            with suppress(requests.RequestException, LookupError):
                if ready(requests.get(f"http://127.0.0.1:{ports[port]}/{page}", timeout=10).json()):
                    return
            time.sleep(0.3)
        raise failure(name)

    listen = f"--listen=127.0.0.1:{ports['memcached']}"
    daemons["memcached"] = spawn("memcached", "memcached", listen, "-m512", "-u", getpass.getuser())
    daemons["resourcemanager"] = spawn("resourcemanager")
    run("format", HOME / "bin" / "hadoop", DAEMONS["namenode"], "-format", "-nonInteractive")
    daemons.update({name: spawn(name) for name in ("namenode", "datanode", "nodemanager", "history")})
    hdfs_state = "jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState"
    wait_for("datanode", "webhdfs", hdfs_state, lambda page: page["beans"][0]["CapacityTotal"])
    wait_for(
        "nodemanager", "yarn_web", "ws/v1/cluster/metrics", lambda page: page["clusterMetrics"]["activeNodes"]
    )
    wait_for("history", "history_web", "ws/v1/history/info", lambda page: page["historyInfo"])


def write_environment(ports: dict[str, int]) -> None:
    variables = {
        "HADOOP_HOME": HOME,
        "HADOOP_CONF_DIR": CONF,
        "NOC_TEST_HDFS": f"hdfs://127.0.0.1:{ports['namenode']}",
        "NOC_TEST_YARN": f"http://127.0.0.1:{ports['yarn_web']}",
        "NOC_TEST_MEMCACHED": f"127.0.0.1:{ports['memcached']}",
    }
    lines = [f"export {name}={shlex.quote(str(value))}\n" for name, value in variables.items()]
    (STATE / "env").write_text("".join(lines) + 'export PATH="$HADOOP_HOME/bin:$PATH"\n')


def kill_daemons(only: str | None = None) -> None:
    processes = []
    for line in PIDS.read_text().splitlines() if PIDS.exists() else []:
        name, pid, started = line.split()
        with suppress(psutil.NoSuchProcess):
            daemon = psutil.Process(int(pid))
            # Another start time means that the id has been reused.
            if only in (None, name) and abs(daemon.create_time() - float(started)) < 2:
                daemon.suspend()  # so that it starts no container after we have listed them
                processes += [daemon, *daemon.children(recursive=True)]
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(processes, timeout=3)


def stop() -> None:
    kill_daemons()
    PIDS.unlink(missing_ok=True)
    (STATE / "env").unlink(missing_ok=True)
    shutil.rmtree(STATE / "data", ignore_errors=True)


if __name__ == "__main__":
    main()

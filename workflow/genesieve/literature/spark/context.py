"""Start and stop Spark, locally or against a cluster, with the library sent to its executors."""

import errno
import os
import re
import shlex
import socket
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyspark
from py4j.protocol import Py4JJavaError
from pyspark import SparkConf, SparkContext

from genesieve.errors import InputError
from genesieve.literature.spark.java import write_java_home

DRIVER_MEMORY = "2g"
COMMON_SETTINGS = {
    "spark.app.name": "genesieve",
    "spark.driver.memory": DRIVER_MEMORY,
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    # MLlib runs many small jobs on simple plans: planning and compiling them is the main cost.
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.broadcast.compress": "false",
    # Each task has one core. One BLAS thread also fixes the order of sums.
    "spark.executorEnv.OMP_NUM_THREADS": "1",
    "spark.executorEnv.OPENBLAS_NUM_THREADS": "1",
    "spark.executorEnv.MKL_NUM_THREADS": "1",
    "spark.executorEnv.VECLIB_MAXIMUM_THREADS": "1",
}
LOOPBACK = "127.0.0.1"
# Halves the cost of a start, and slows only arithmetic that runs long in the JVM.
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@contextmanager
def spark_context(
    *,
    threads: int = 1,
    master: str | None = None,
    settings: Mapping[str, Any] | None = None,
    long_running: bool = False,
) -> Iterator[SparkContext]:
    """A Spark context that shares no port and no folder with any other.

    `master` defaults to `local[threads]`, and `settings` override any made here. `long_running`
    turns on Java's optimising compiler, which repays its cost only on large MLlib fits.
    """
    master = master or f"local[{threads}]"
    _check_master(master)
    with tempfile.TemporaryDirectory(prefix="genesieve-spark-") as name:
        scratch = Path(name)
        options = COMMON_SETTINGS | {"spark.master": master}
        environment = {"JAVA_HOME": str(write_java_home(scratch / "java"))}
        environment["SPARK_LAUNCHER_OPTS"] = QUICK_START
        if master.startswith("local"):
            options |= _local_settings(scratch, threads, long_running=long_running)
            environment["SPARK_LOCAL_IP"] = LOOPBACK
            environment["SPARK_HOME"] = str(_write_spark_home(scratch / "spark"))
        options |= {key: _as_setting(value) for key, value in (settings or {}).items()}
        environment["PYSPARK_PYTHON"] = options.get("spark.pyspark.python", sys.executable)

        try:
            with _environment(environment):
                context = SparkContext(conf=SparkConf().setAll(list(options.items())))
            with context:
                context.addPyFile(str(_zip_library(scratch / "genesieve.zip")))
                yield context
        except Py4JJavaError as error:
            if os.strerror(errno.ENOSPC) in str(error):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
            raise
        finally:
            _end_idle_jvm()


def _check_master(master: str) -> None:
    """Spark itself would try a dead master for a minute, and then fail without naming it."""
    if not re.fullmatch(r"local(\[.+\])?|local-cluster\[.+\]|yarn|k8s://.+|spark://.+:\d+", master):
        raise InputError(f"spark.master: {master!r} is not a master such as spark://host:7077")
    if master.startswith("spark://"):
        for address in master.removeprefix("spark://").split(","):
            host, _, port = address.rpartition(":")
            with suppress(OSError), socket.create_connection((host.strip("[]"), port), timeout=5):
                return
        raise InputError(f"spark.master: nothing answers at {master}")


def _end_idle_jvm() -> None:
    """PySpark would keep it for the next context, after its folders are gone."""
    gateway: Any = SparkContext._gateway
    if gateway and gateway.proc and SparkContext._active_spark_context is None:
        gateway.shutdown()
        gateway.proc.stdin.close()
        gateway.proc.wait()
        SparkContext._gateway = SparkContext._jvm = None


def _local_settings(scratch: Path, threads: int, *, long_running: bool) -> dict[str, str]:
    compiler = "-XX:+UseParallelGC" if long_running else QUICK_START
    java = f"-XX:ActiveProcessorCount={threads} -Djava.io.tmpdir={shlex.quote(str(scratch))}"
    return {
        "spark.driver.host": LOOPBACK,
        "spark.driver.bindAddress": LOOPBACK,
        "spark.local.dir": str(scratch),
        # TCP delays each Python task by 40 ms, but a socket's path has a short limit.
        "spark.python.unix.domain.socket.enabled": _as_setting(len(bytes(scratch)) < 60),
        "spark.python.unix.domain.socket.dir": str(scratch),
        "spark.driver.defaultJavaOptions": f"{java} {compiler}",
    }


def _as_setting(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _write_spark_home(folder: Path) -> Path:
    """Spark without its zipped copy of PySpark, which every worker would have to compile."""
    folder.mkdir()
    for part in ("bin", "jars"):
        (folder / part).symlink_to(Path(pyspark.__file__).parent / part)
    return folder


def _zip_library(path: Path) -> Path:
    """Zip every module, and the gene table, for executors that have no genesieve installed."""
    package = Path(__file__).parents[2]
    modules = set(package.rglob("*.py")) - set(package.glob("bundle/**/*.py"))
    with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
        for file in sorted(modules | set(package.glob("genes/**/*.gz"))):
            name = str(file.relative_to(package.parent))
            # Lazy exports read a stub file from disk, which a zip cannot offer.
            lazy = file.with_suffix(".pyi").exists()
            archive.writestr(name, b"" if lazy else file.read_bytes())
    return path


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = os.environ.copy()
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)

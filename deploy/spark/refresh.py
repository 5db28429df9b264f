"""Run `lbs refresh` with each stage's tasks on Spark's executors.

The refresh itself runs beside the driver and names each stage. Spark hands the
task numbers to `lbs task`, and retries those that fail. Other flags go to
`lbs refresh`, or with --import to `lbs import resources`.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, TypedDict
from urllib.parse import parse_qsl, urlsplit

from pyspark import RDD, Accumulator, SparkConf, SparkContext, SparkFiles

# Each slice is a process that reads the stage's plan anew, so there are only a few for each core.
SLICES_PER_CORE = 4
# The first byte of a key is a hash, by which lbs splits a table into regions.
SALTS = 256
DEFAULT_REGIONS = 16
LOADER = "BulkLoad.java"

# A cell is (table, key in hex, column in hex, rank) and its value in base64. Of two writes
# to one column the later has the lower rank, since HBase reads the first in a file.
CellKey = tuple[str, str, str, int]
Cell = tuple[CellKey, str]


class Stage(TypedDict):
    run: int
    stage: str
    tasks: int


@dataclass(frozen=True)
class BulkLoad:
    folder: str
    classpath: str
    from_bytes: int


@dataclass(frozen=True)
class Job:
    """What an executor needs to know."""

    binary: str
    store: str
    bulk: BulkLoad | None


@contextmanager
def running(command: list[str], stdin: int | None = None) -> Iterator["subprocess.Popen[str]"]:
    """Run a program on an executor, and raise with what it said if it fails."""
    with tempfile.TemporaryFile("w+", errors="replace") as said:
        with (
            suppress(BrokenPipeError),  # The exit code tells why it stopped reading.
            subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE, stderr=said, text=True) as process,
        ):
            yield process
        if process.returncode != 0:
            said.seek(0)
            raise RuntimeError(f"{Path(command[0]).name} ended with {process.returncode}: {said.read()}")


def run_tasks(job: Job, stage: Stage, slices: int, done: "Accumulator[int]", tasks: Iterable[int]) -> Iterator[Cell]:
    """Do some tasks, on an executor, and yield the cells that they leave to a bulk load."""
    numbers = [str(task) for task in tasks]
    flags = [f"--store={job.store}", f"--run={stage['run']}", f"--stage={stage['stage']}"]
    if job.bulk:
        flags.append(f"--cells-from={job.bulk.from_bytes // slices}B")
    with running([SparkFiles.get(job.binary), "task", *flags, *numbers]) as lbs:
        assert lbs.stdout
        for order, line in enumerate(lbs.stdout):
            if line.endswith("\n"):  # Only a task that was killed cuts a line short.
                table, key, column, value = line[:-1].split(" ")
                yield (table, key, column, -order), value
    done.add(len(numbers))


def load_cells(store: str, bulk: BulkLoad, cells: Iterable[Cell]) -> Iterator[int]:
    """Load sorted cells as HFiles, on an executor, and yield their number. To load them twice is harmless."""
    rest = iter(cells)
    first = next(rest, None)
    if first is None:
        return
    url = urlsplit(store)
    root = "/" + dict(parse_qsl(url.query)).get("root", "hbase").removeprefix("/")
    prefix = url.path.strip("/") or "lbs"
    # Each attempt has its own folder, so that a retry meets nothing half written.
    folder = f"{bulk.folder}/{uuid.uuid4()}"
    command = ["java", "-Xmx512m", "-cp", bulk.classpath, SparkFiles.get(LOADER), url.netloc, root, prefix, folder]
    count = 0
    with running(command, stdin=subprocess.PIPE) as loader:
        assert loader.stdin
        for (table, key, column, _), value in chain([first], rest):
            loader.stdin.write(f"{table} {key} {column} {value}\n")
            count += 1
        loader.stdin.write("end\n")
    yield count


def sort_and_load(store: str, bulk: BulkLoad, cells: RDD[Cell]) -> int:
    """Return how many cells there were."""
    regions = int(dict(parse_qsl(urlsplit(store).query)).get("regions", DEFAULT_REGIONS))
    # More loaders than cores would only start more JVMs, and more than regions would leave each many files to compact.
    loaders = min(regions, cells.context.defaultParallelism)

    def loader_of(key: CellKey) -> int:
        salt = int(key[1][:2], 16)
        return salt * loaders // SALTS

    in_order = cells.repartitionAndSortWithinPartitions(loaders, loader_of)
    return in_order.mapPartitions(lambda part: load_cells(store, bulk, part)).sum()


def run_stage(spark: SparkContext, job: Job, stage: Stage, done: "Accumulator[int]") -> None:
    print(f"stage {stage['stage']}: {stage['tasks']} tasks", file=sys.stderr, flush=True)
    spark.setJobDescription(stage["stage"])
    slices = min(stage["tasks"], SLICES_PER_CORE * spark.defaultParallelism)
    tasks = spark.parallelize(range(stage["tasks"]), slices)
    cells = tasks.mapPartitions(lambda part: run_tasks(job, stage, slices, done, part))
    if job.bulk is None:
        cells.count()  # There are none, but this runs the tasks.
    elif loaded := sort_and_load(job.store, job.bulk, cells):
        print(f"stage {stage['stage']}: {loaded} cells loaded in bulk", file=sys.stderr, flush=True)


def run_and_reply(spark: SparkContext, job: Job, stage: Stage, replies: IO[str]) -> None:
    """Run a stage, and tell lbs each second how many of its tasks are done."""
    done = spark.accumulator(0)
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(run_stage, spark, job, stage, done)
        try:
            while wait([outcome], timeout=1).not_done:
                print(done.value, file=replies, flush=True)
        except (BrokenPipeError, KeyboardInterrupt):
            spark.cancelAllJobs()
            raise
    outcome.result()
    print("done", file=replies, flush=True)


def coordinate(spark: SparkContext, job: Job, command: list[str]) -> int:
    """Return the command's exit code. If a stage raises, lbs sees its input end and publishes nothing."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as lbs:
        assert lbs.stdin and lbs.stdout
        for line in lbs.stdout:
            if line.startswith('{"run":'):
                run_and_reply(spark, job, json.loads(line), lbs.stdin)
            else:
                print(line, end="", flush=True)
    return lbs.returncode


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--lbs", default="lbs", help="the binary, which is sent to the executors")
    parser.add_argument("--store", default=os.environ.get("LBS_STORE", ""), help="an hbase:// URL")
    parser.add_argument("--import", dest="imports", action="store_true", help="run lbs import resources instead")
    parser.add_argument("--upgrade", action="store_true", help="run lbs upgrade instead")
    parser.add_argument("--bulk-load", metavar="FOLDER", help="load large stages as HFiles, written to this folder")
    parser.add_argument("--bulk-from", metavar="MIB", type=float, default=64, help="how large that is (default 64)")
    parser.add_argument("--hbase-classpath", metavar="PATHS", help="what `hbase classpath` prints on an executor")
    arguments, flags = parser.parse_known_args()
    if not arguments.store.startswith("hbase://"):
        parser.error("--store must be an hbase:// URL: executors cannot share a directory")
    found = shutil.which(arguments.lbs)
    if found is None:
        parser.error(f"there is no program {arguments.lbs}: give its path with --lbs")
    arguments.lbs = Path(found).resolve()
    if arguments.bulk_load is not None:
        if not arguments.bulk_load.startswith("/") and "://" not in arguments.bulk_load:
            parser.error("--bulk-load must be a URL or an absolute path, which the region servers can read too")
        if not arguments.hbase_classpath:
            parser.error("--bulk-load needs --hbase-classpath")
        if not 0 <= arguments.bulk_from < float("inf"):
            parser.error("--bulk-from must be a size of 0 or more")
    return arguments, flags


def main() -> int:
    arguments, flags = parse_arguments()
    verb = ["import", "resources"] if arguments.imports else ["upgrade" if arguments.upgrade else "refresh"]
    command = [str(arguments.lbs), *verb, f"--store={arguments.store}", "--delegate", *flags]
    with SparkContext(conf=SparkConf().setAppName(" ".join(["lbs", *verb]))) as spark:
        spark.addFile(str(arguments.lbs))
        bulk = None
        if arguments.bulk_load:
            bulk = BulkLoad(arguments.bulk_load, arguments.hbase_classpath, int(arguments.bulk_from * 2**20))
            spark.addFile(str(Path(__file__).resolve().with_name(LOADER)))
        return coordinate(spark, Job(arguments.lbs.name, arguments.store, bulk), command)


if __name__ == "__main__":
    sys.exit(main())

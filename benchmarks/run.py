"""Times `lhp run` and `spark-pipelines run` on the same three tables, whole process.

python benchmarks/run.py --rows 100 100000
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAMS = Path(sys.executable).parent
LANDING = "volumes/main/default/landing/orders"
SPEC = """
name: shop
storage: {storage}
libraries: [{{glob: {{include: tables.py}}}}]
configuration: {{spark.sql.shuffle.partitions: "2"}}
"""
# The project of `lhp init`, for Spark's own runner. It has no expectations, so a filter stands in.
TABLES = '''
from pyspark import pipelines as dp
from pyspark.sql import SparkSession, functions as F

spark = SparkSession.active()

@dp.table
def raw_orders():
    schema = "order_id BIGINT, product STRING, quantity INT, price DECIMAL(10, 2)"
    files = spark.readStream.schema(schema).csv({landing!r}, header=True)
    return files.withColumn("_loaded_at", F.current_timestamp())

@dp.table
def orders():
    return spark.sql("""
        SELECT order_id, lower(trim(product)) AS product, quantity, quantity * price AS amount
        FROM STREAM(raw_orders) WHERE quantity > 0""")

@dp.materialized_view
def revenue():
    return spark.sql(
        "SELECT product, count(*) AS orders, sum(amount) AS revenue FROM orders GROUP BY product")
'''


def seconds(command: str, root: Path) -> float:
    program, *arguments = command.split()
    env = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
    env |= {"LHP_ENGINE_DIR": str(root / ".engines"), "SPARK_LOCAL_IP": "127.0.0.1"}
    start = time.perf_counter()
    done = subprocess.run([PROGRAMS / program, *arguments], cwd=root, env=env, capture_output=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{(done.stdout + done.stderr).decode()[-2000:]}")
    return time.perf_counter() - start


def runs(command: str, root: Path, rows: int, repeats: int) -> tuple[float, float]:
    """The first run and the median of the later ones. A new file lands before each."""
    times = []
    for number in range(1 + repeats):
        lines = (f"{number * rows + n},product {n % 50},{n % 5},4.50\n" for n in range(rows))
        text = "order_id,product,quantity,price\n" + "".join(lines)
        (root / LANDING / f"day_{number + 1}.csv").write_text(text)
        times.append(seconds(command, root))
    return times[0], statistics.median(times[1:])


def compare(rows: int, options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch, "lhp"), Path(scratch, "spark")
        ours.mkdir()
        seconds("lhp init shop", ours)
        try:
            own = runs("lhp run", ours, rows, options.repeats)
            others = {name: seconds(f"lhp {name}", ours) for name in ("run", "test")}
        finally:
            seconds("lhp stop", ours)
        other = (0.0, 0.0)
        if options.spark_repeats:
            (theirs / LANDING).mkdir(parents=True)
            storage = (theirs / "storage").as_uri()
            (theirs / "spark-pipeline.yml").write_text(SPEC.format(storage=storage))
            (theirs / "tables.py").write_text(TABLES.format(landing=str(theirs / LANDING)))
            # Its default catalog forgets the tables between runs.
            command = "spark-pipelines run --conf spark.sql.catalogImplementation=hive"
            other = runs(command, theirs, rows, options.spark_repeats)
    for work, a, b in zip(("first run", "repeated run"), own, other, strict=True):
        print(f"| {rows:,} | {work} | {a:.1f} s | {b:.1f} s | {b / a:.1f} |")
    print(f"| {rows:,} | run with no new file | {others['run']:.1f} s | | |")
    print(f"| {rows:,} | one unit test | {others['test']:.1f} s | | |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, nargs="+", default=[100], help="in each file")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--spark-repeats", type=int, default=3)
    options = parser.parse_args()
    print("| Rows | Work | lhp | spark-pipelines | Ratio |\n|---|---|---|---|---|")
    for rows in options.rows:
        compare(rows, options)


if __name__ == "__main__":
    main()

import os
import sys
from pathlib import Path


def two_executors(connect_port=None):
    """A session whose executors are processes of their own, all on loopback.

    With a port, it also serves Spark Connect there.
    """
    import pyspark
    from pyspark.sql import SparkSession

    home = Path(pyspark.__file__).parent
    [core] = home.glob("jars/spark-core_*.jar")
    os.environ.update(
        SPARK_HOME=str(home),
        SPARK_SCALA_VERSION=core.name.removeprefix("spark-core_").partition("-")[0],
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="127.0.0.1",
        PYSPARK_PYTHON=sys.executable,
    )
    settings = {
        "spark.executor.memory": "2g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "4",
        "spark.log.level": "OFF",
    }
    if connect_port:
        settings |= {
            "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
            "spark.connect.grpc.binding.address": "127.0.0.1",
            "spark.connect.grpc.binding.port": connect_port,
        }
    return SparkSession.builder.master("local-cluster[2,1,2048]").config(map=settings).getOrCreate()

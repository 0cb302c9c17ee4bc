from helpers.money import rounded


def get_df(spark, parameters):
    return spark.read.table(parameters["table"])


def enrich(df, spark, parameters):
    return rounded(df).join(spark.read.table("${catalog}.raw.customers"), "id")


def next_snapshot(version, *, step):
    return None

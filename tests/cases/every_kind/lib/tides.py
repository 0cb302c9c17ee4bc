from pyspark.sql.datasource import DataSource


class Tides(DataSource):
    @classmethod
    def name(cls):
        return "tides"

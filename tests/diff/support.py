"""A small project in a real git repository, for the tests of `lhp diff`."""

import json
import subprocess

from tests.support import BUNDLE, Workspace

SHOP = BUNDLE | {
    "lhp.yaml": "name: shop\n",
    "substitutions/dev.yaml": "dev:\n  landing: /Volumes/main/raw\n  least: 0\n",
    "presets/standard.yaml": """
        name: standard
        defaults:
          write_actions:
            streaming_table:
              table_properties: {owner: sales}
              partition_columns: [day]
    """,
    "templates/ingest.yaml": """
        name: ingest
        parameters: [{name: table}]
        actions:
          - name: load_{{ table }}
            type: load
            source:
              type: cloudfiles
              path: ${landing}/{{ table }}
              format: csv
              options: {header: true, cloudFiles.maxFilesPerTrigger: 10}
            target: v_{{ table }}
          - name: write_{{ table }}
            type: write
            source: v_{{ table }}
            write_target: {type: streaming_table, table: "{{ table }}"}
    """,
    "pipelines/bronze.yaml": """
        pipeline: bronze
        use_template: ingest
        presets: [standard]
        flowgroups:
          - flowgroup: eu
            template_parameters: {table: eu}
          - flowgroup: us
            template_parameters: {table: us}
    """,
    "pipelines/orders.yaml": """
        pipeline: silver
        flowgroup: orders
        actions:
          - name: load_eu
            type: load
            readMode: stream
            source: {type: delta, table: main.sales.eu}
            target: v_eu
          - name: load_us
            type: load
            readMode: stream
            source: {type: delta, table: main.sales.us}
            target: v_us
          - name: write_orders
            type: write
            source: [v_eu, v_us]
            write_target:
              type: streaming_table
              table: main.sales.orders
              comment: All orders
              tags: {domain: sales}
              table_schema: id BIGINT, amount INT
    """,
    "pipelines/latest.yaml": """
        pipeline: silver
        flowgroup: latest
        actions:
          - name: clean
            type: transform
            transform_type: sql
            sql_path: sql/clean.sql
            target: v_clean
          - name: check
            type: transform
            transform_type: data_quality
            source: v_clean
            expectations_file: expectations/orders.yaml
            target: v_checked
          - name: write_latest
            type: write
            source: v_checked
            write_target:
              type: streaming_table
              table: main.sales.latest
              mode: cdc
              cdc_config:
                keys: [id]
                sequence_by: at
                scd_type: 1
    """,
    "sql/clean.sql": """
        SELECT id, at, CAST(amount AS INT) AS amount
        FROM STREAM(main.sales.orders)
        WHERE amount > ${least}
    """,
    "expectations/orders.yaml": "- {name: has_id, expression: id IS NOT NULL, action: drop}\n",
    "pipelines/revenue.yaml": """
        pipeline: gold
        flowgroup: revenue
        actions:
          - name: write_revenue
            type: write
            write_target:
              type: materialized_view
              table: main.sales.revenue
              sql: SELECT sum(amount) AS total FROM main.sales.latest
    """,
    "pipelines/export.yaml": """
        pipeline: gold
        flowgroup: export
        actions:
          - name: encode
            type: transform
            transform_type: python
            readMode: stream
            source: main.sales.orders
            module_path: code/shape.py
            function_name: encode
            target: v_encoded
          - name: send
            type: write
            source: v_encoded
            write_target:
              type: sink
              sink_type: kafka
              sink_name: feed
              bootstrap_servers: broker:9092
              topic: orders
    """,
    "code/shape.py": """
        def encode(df, spark, parameters):
            return df.selectExpr(value())


        def value():
            return "to_json(struct(*)) AS value"


        def unused():
            return 1
    """,
}


def git(folder, *arguments):
    settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"]
    settings.append("protocol.file.allow=always")
    command = ["git", *(word for setting in settings for word in ("-c", setting)), *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


class Repository(Workspace):
    def __init__(self, root, files=SHOP, top=None):
        super().__init__(root)
        self.top = top or root
        git(self.top, "init", "--initial-branch=main")
        self.write(files).commit()

    def commit(self):
        git(self.top, "add", "--all")
        git(self.top, "commit", "--allow-empty", "--message=Change")
        return self

    def edit(self, file, old, new):
        text = self.read(file)
        assert old in text
        return self.write({file: text.replace(old, new).encode()})

    def remove(self, *files):
        for file in files:
            (self.root / file).unlink()
        return self

    def changes(self, options="", ref="HEAD"):
        return json.loads(self.run(f"diff --against {ref} --format json {options}").stdout)[
            "changes"
        ]

    def verdicts(self, options="", ref="HEAD"):
        """The class and table of each change to a table."""
        changes = self.changes(options, ref)
        return [(c["class"], c["table"].rpartition(".")[2]) for c in changes if c["table"]]

    def line(self, place):
        """The text of the line that a change points at."""
        return self.read(place["file"]).split("\n")[place["line"] - 1].strip()

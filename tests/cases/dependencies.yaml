- id: clone-plain
  lang: sql
  code: |
    CREATE TABLE IF NOT EXISTS archive.prices CLONE gold.prices
  tables: [archive.prices, gold.prices]
  tier: spec

- id: create-like
  lang: sql
  code: |
    CREATE TABLE IF NOT EXISTS silver.orders_rejected LIKE silver.orders
  tables: [silver.orders, silver.orders_rejected]
  tier: spec

- id: cross-apply
  lang: sql
  code: |
    SELECT c.customer_id, x.amount
    FROM silver.customers c
    CROSS APPLY (SELECT max(amount) AS amount FROM silver.orders o WHERE o.customer_id = c.customer_id) x
  error: sql-syntax
  tier: spec

- id: ctas-replace-with-options
  lang: sql
  code: |
    CREATE OR REPLACE TABLE main.gold.stock_levels
    USING DELTA
    PARTITIONED BY (site)
    TBLPROPERTIES ('owner.team' = 'supply')
    AS WITH moves AS (SELECT * FROM main.silver.stock_moves)
    SELECT site, sku, sum(delta_qty) AS qty FROM moves GROUP BY site, sku
  tables: [main.gold.stock_levels, main.silver.stock_moves]
  tier: spec

- id: cte-chain
  lang: sql
  code: |
    WITH open_loans (loan_id, branch_id) AS (SELECT loan_id, branch_id FROM silver.loans WHERE closed_on IS NULL),
         counted AS (SELECT branch_id, count(*) AS n FROM open_loans GROUP BY branch_id)
    SELECT b.name, c.n FROM counted c JOIN silver.branches b USING (branch_id)
  tables: [silver.branches, silver.loans]
  tier: spec

- id: cte-in-semi-join
  lang: sql
  code: |
    WITH licensed AS (SELECT driver_id FROM silver.licences)
    SELECT d.* FROM silver.drivers d LEFT SEMI JOIN licensed l ON l.driver_id = d.driver_id
  tables: [silver.drivers, silver.licences]
  tier: spec

- id: cte-name-case
  lang: sql
  code: |
    WITH LiveCourses AS (SELECT * FROM silver.courses WHERE is_live)
    SELECT c.title FROM livecourses c WHERE c.course_id IN (SELECT course_id FROM `LIVECOURSES`)
  tables: [silver.courses]
  tier: spec

- id: cte-nested
  lang: sql
  code: |
    WITH outer_step AS (
      WITH inner_step AS (SELECT * FROM bronze.scans)
      SELECT * FROM inner_step
    )
    SELECT * FROM outer_step
  tables: [bronze.scans]
  tier: spec

- id: cte-out-of-scope
  lang: sql
  code: |
    SELECT *
    FROM (WITH zones AS (SELECT zone_id FROM silver.fares) SELECT * FROM zones) f
    JOIN zones z ON z.zone_id = f.zone_id
  tables: [silver.fares, zones]
  tier: spec

- id: cte-same-name-as-qualified
  lang: sql
  code: |
    WITH orders AS (SELECT * FROM silver.orders)
    SELECT * FROM orders UNION ALL SELECT * FROM archive.orders
  tables: [archive.orders, silver.orders]
  tier: spec

- id: cte-shadows-bare-table
  lang: sql
  code: |
    WITH payouts AS (SELECT * FROM payouts WHERE amount > 0)
    SELECT * FROM payouts
  tables: [payouts]
  tier: spec

- id: from-bare-names
  lang: sql
  code: |
    SELECT i.invoice_id FROM invoices i JOIN payers p ON p.payer_id = i.payer_id
  tables: [invoices, payers]
  tier: spec

- id: from-comma-list
  lang: sql
  code: |
    SELECT o.order_id, r.region_name
    FROM silver.orders o, silver.stores s, silver.regions r
    WHERE o.store_id = s.store_id AND s.region_id = r.region_id
  tables: [silver.orders, silver.regions, silver.stores]
  tier: spec

- id: from-derived-nested
  lang: sql
  code: |
    SELECT meter_id, total
    FROM (
      SELECT meter_id, sum(kwh) AS total
      FROM (SELECT * FROM bronze.meter_reads WHERE kwh IS NOT NULL) AS clean
      GROUP BY meter_id
    ) AS per_meter
  tables: [bronze.meter_reads]
  tier: spec

- id: from-single
  lang: sql
  code: |
    SELECT order_id, amount FROM silver.orders WHERE amount > 0
  tables: [silver.orders]
  tier: spec

- id: from-three-part-alias
  lang: sql
  code: |
    SELECT s.shipment_id, s.address.city FROM main.silver.shipments AS s;
  tables: [main.silver.shipments]
  tier: spec

- id: function-range
  lang: sql
  code: |
    SELECT id AS slot FROM range(0, 96)
  tables: []
  tier: spec

- id: join-anti
  lang: sql
  code: |
    SELECT l.*
    FROM silver.leads l
    LEFT ANTI JOIN silver.opt_outs o ON o.email = l.email
    ANTI JOIN silver.bounces b ON b.email = l.email
  tables: [silver.bounces, silver.leads, silver.opt_outs]
  tier: spec

- id: join-condition-subquery
  lang: sql
  code: |
    SELECT t.trade_id
    FROM silver.trades t
    JOIN silver.quotes q
      ON q.symbol = t.symbol AND q.day = (SELECT max(day) FROM silver.trading_days)
  tables: [silver.quotes, silver.trades, silver.trading_days]
  tier: spec

- id: join-cross-natural
  lang: sql
  code: |
    SELECT * FROM gold.dim_day CROSS JOIN gold.dim_store NATURAL JOIN gold.store_hours
  tables: [gold.dim_day, gold.dim_store, gold.store_hours]
  tier: spec

- id: join-left-right-full
  lang: sql
  code: |
    SELECT *
    FROM silver.bookings b
    LEFT OUTER JOIN silver.guests g ON g.guest_id = b.guest_id
    RIGHT JOIN silver.rooms r ON r.room_id = b.room_id
    FULL OUTER JOIN silver.rates x ON x.rate_id = r.rate_id
  tables: [silver.bookings, silver.guests, silver.rates, silver.rooms]
  tier: spec

- id: join-left-semi
  lang: sql
  code: |
    SELECT m.* FROM silver.members m LEFT SEMI JOIN silver.renewals r ON r.member_id = m.member_id
  tables: [silver.members, silver.renewals]
  tier: spec

- id: lateral-join
  lang: sql
  code: |
    SELECT v.van_id, d.km
    FROM silver.vans v
    LEFT JOIN LATERAL (SELECT sum(t.km) AS km FROM silver.trips t WHERE t.van_id = v.van_id) d ON true
  tables: [silver.trips, silver.vans]
  tier: spec

- id: merge-table-source
  lang: sql
  code: |
    MERGE INTO silver.patients AS t
    USING bronze.patient_feed AS s
    ON t.patient_id = s.patient_id
    WHEN MATCHED THEN UPDATE SET *
    WHEN NOT MATCHED THEN INSERT *
  tables: [bronze.patient_feed, silver.patients]
  tier: spec

- id: no-from-clause
  lang: sql
  code: |
    SELECT current_date() AS run_day, 1 AS batch_no
  tables: []
  tier: spec

- id: outer-apply
  lang: sql
  code: |
    SELECT p.sku, t.tag FROM silver.products p OUTER APPLY split_tags(p.tags) t
  error: sql-syntax
  tier: spec

- id: path-cloud-joined
  lang: sql
  code: |
    SELECT * FROM parquet.`s3://acme-drop/telemetry/2025.03/` t JOIN silver.devices d USING (device_id)
  tables: [silver.devices]
  tier: spec

- id: path-delta
  lang: sql
  code: |
    SELECT * FROM delta.`/mnt/landing/orders`
  tables: []
  tier: spec

- id: set-intersect-except
  lang: sql
  code: |
    (SELECT email FROM silver.buyers INTERSECT SELECT email FROM silver.subscribers)
    EXCEPT ALL
    (SELECT email FROM silver.blocked)
    ORDER BY email
  tables: [silver.blocked, silver.buyers, silver.subscribers]
  tier: spec

- id: set-minus
  lang: sql
  code: |
    SELECT sku FROM silver.catalog_items
    MINUS
    SELECT sku FROM silver.retired_items
  tables: [silver.catalog_items, silver.retired_items]
  tier: spec

- id: set-union
  lang: sql
  code: |
    SELECT ticket_id FROM bronze.tickets_web
    UNION ALL
    SELECT ticket_id FROM bronze.tickets_phone
    UNION
    SELECT ticket_id FROM bronze.tickets_mail
  tables: [bronze.tickets_mail, bronze.tickets_phone, bronze.tickets_web]
  tier: spec

- id: subquery-where-in-exists
  lang: sql
  code: |
    SELECT * FROM silver.parcels p
    WHERE p.depot_id IN (SELECT depot_id FROM silver.depots WHERE is_open)
      AND NOT EXISTS (SELECT 1 FROM silver.losses l WHERE l.parcel_id = p.parcel_id)
  tables: [silver.depots, silver.losses, silver.parcels]
  tier: spec

- id: syntax-second-statement
  lang: sql
  code: |
    CREATE TEMP VIEW good AS SELECT * FROM silver.orders;
    SELECT * FROM good g JOIN silver.stores s ON g.store_id = ;
  error: sql-syntax
  tier: spec

- id: syntax-unclosed-string
  lang: sql
  code: |
    SELECT * FROM silver.orders WHERE status = 'open
  error: sql-syntax
  tier: spec

- id: table-argument
  lang: sql
  code: |
    SELECT * FROM split_sessions(TABLE(silver.clicks), 30)
  tables: [silver.clicks]
  tier: spec

- id: table-argument-is-cte
  lang: sql
  code: |
    WITH recent AS (SELECT * FROM silver.page_views WHERE day > DATE '2025-01-01')
    SELECT * FROM split_sessions(TABLE(recent))
  tables: [silver.page_views]
  tier: spec

- id: table-argument-query
  lang: sql
  code: |
    SELECT * FROM split_sessions(
      TABLE(SELECT c.* FROM silver.clicks c JOIN silver.visitors v USING (visitor_id))
    )
  tables: [silver.clicks, silver.visitors]
  tier: spec

- id: temp-view-chain-case
  lang: sql
  code: |
    CREATE OR REPLACE TEMPORARY VIEW Step_One AS SELECT * FROM bronze.pings;
    CREATE OR REPLACE TEMPORARY VIEW step_two AS SELECT * FROM STEP_ONE;
    SELECT * FROM `Step_Two`
  tables: [bronze.pings]
  tier: spec

- id: temp-view-same-name-as-qualified
  lang: sql
  code: |
    CREATE TEMP VIEW vendors AS SELECT * FROM bronze.vendors;
    SELECT * FROM vendors EXCEPT SELECT * FROM silver.vendors
  tables: [bronze.vendors, silver.vendors]
  tier: spec

- id: tsql-top-brackets
  lang: sql
  code: |
    SELECT TOP 10 [order id] FROM [silver].[orders] ORDER BY [order id]
  error: sql-syntax
  tier: spec

- id: values-inline
  lang: sql
  code: |
    SELECT t.ticket_id, p.label
    FROM VALUES (1, 'low'), (2, 'high') AS p(code, label)
    JOIN silver.tickets t ON t.priority = p.code
  tables: [silver.tickets]
  tier: spec

- id: cache-table-as
  lang: sql
  code: |
    CACHE TABLE hot_skus AS SELECT sku FROM silver.skus WHERE is_hot;
    SELECT * FROM silver.picks JOIN hot_skus USING (sku)
  tables: [silver.picks, silver.skus]
  tier: beyond

- id: colon-json-path
  lang: sql
  code: |
    SELECT w.body:customer.address.city::string AS city, body:lines[0].sku AS first_sku, body:['from'] AS sender
    FROM bronze.webhooks w
  tables: [bronze.webhooks]
  tier: beyond

- id: from-inside-expressions
  lang: sql
  code: |
    SELECT EXTRACT(YEAR FROM e.happened_at), trim(BOTH '0' FROM e.code), substring(e.note FROM 2 FOR 5)
    FROM silver.events e
    WHERE e.old_state IS DISTINCT FROM e.new_state OR e.src IS NOT DISTINCT FROM e.dst
  tables: [silver.events]
  tier: beyond

- id: global-temp-view
  lang: sql
  code: |
    CREATE OR REPLACE GLOBAL TEMPORARY VIEW open_lanes AS SELECT * FROM silver.lanes WHERE is_open;
    SELECT * FROM global_temp.open_lanes
  tables: [silver.lanes]
  tier: beyond

- id: identifier-literal
  lang: sql
  code: |
    SELECT * FROM IDENTIFIER('silver.contracts') c JOIN IDENTIFIER('silver' || '.tenants') t USING (tenant_id)
  tables: [silver.contracts, silver.tenants]
  tier: beyond

- id: identifier-parameter
  lang: sql
  code: |
    SELECT * FROM IDENTIFIER(:target_schema || '.contracts')
  error: runtime-name
  tier: beyond

- id: insert-replace-where
  lang: sql
  code: |
    INSERT INTO gold.daily_load REPLACE WHERE day >= DATE '2025-06-01'
    SELECT day, max(mw) FROM silver.load_curve WHERE day >= DATE '2025-06-01' GROUP BY day
  tables: [gold.daily_load, silver.load_curve]
  tier: beyond

- id: lambda-arrows
  lang: sql
  code: |
    SELECT transform(i.lines, l -> l.net * 1.2) AS gross,
           aggregate(i.lines, 0D, (acc, l) -> acc + l.net) AS total
    FROM silver.invoices i
  tables: [silver.invoices]
  tier: beyond

- id: lateral-view
  lang: sql
  code: |
    SELECT c.cart_id, li.item.sku, tg.tag
    FROM silver.carts c
    LATERAL VIEW explode(c.items) li AS item
    LATERAL VIEW OUTER posexplode(li.item.tags) tg AS pos, tag
  tables: [silver.carts]
  tier: beyond

- id: live-schema
  lang: sql
  code: |
    SELECT f.*, i.isin FROM STREAM(LIVE.fills) f LEFT JOIN LIVE.instruments i USING (symbol)
  tables: [live.fills, live.instruments]
  tier: beyond

- id: materialized-view
  lang: sql
  code: |
    CREATE OR REFRESH MATERIALIZED VIEW gold.footfall
    CLUSTER BY (gate_name)
    AS SELECT g.gate_name, count(*) AS n FROM silver.swipes s JOIN ref.gates g USING (gate_id) GROUP BY ALL
  tables: [gold.footfall, ref.gates, silver.swipes]
  tier: beyond

- id: merge-schema-evolution
  lang: sql
  code: |
    MERGE WITH SCHEMA EVOLUTION INTO silver.assets t
    USING bronze.asset_feed s ON s.asset_id = t.asset_id
    WHEN MATCHED THEN UPDATE SET *
    WHEN NOT MATCHED THEN INSERT *
  tables: [bronze.asset_feed, silver.assets]
  tier: beyond

- id: multi-insert
  lang: sql
  code: |
    FROM silver.orders
    INSERT INTO gold.big_orders SELECT order_id WHERE amount >= 500
    INSERT INTO gold.small_orders SELECT order_id WHERE amount < 500
  tables: [gold.big_orders, gold.small_orders, silver.orders]
  tier: beyond

- id: name-starts-with-digit
  lang: sql
  code: |
    SELECT * FROM bronze.2024_sales s JOIN silver.3pl_rates r USING (carrier_id)
  tables: [bronze.2024_sales, silver.3pl_rates]
  tier: beyond

- id: notebook-cells-no-semicolons
  lang: sql
  code: |
    -- Databricks notebook source
    CREATE OR REPLACE TEMP VIEW latest_soil AS SELECT * FROM bronze.soil WHERE is_latest

    -- COMMAND ----------

    SELECT * FROM latest_soil JOIN silver.fields USING (field_id)
  tables: [bronze.soil, silver.fields]
  tier: beyond

- id: pipe-join-aggregate
  lang: sql
  code: |
    FROM silver.rides AS r
    |> WHERE r.minutes > 2
    |> JOIN silver.docks AS d ON d.dock_id = r.start_dock
    |> AGGREGATE count(*) AS n GROUP BY d.district
  tables: [silver.docks, silver.rides]
  tier: beyond

- id: pipe-set-drop
  lang: sql
  code: |
    FROM silver.wages
    |> SET hourly = round(hourly, 2)
    |> DROP note
  tables: [silver.wages]
  tier: beyond

- id: pivot-over-cte
  lang: sql
  code: |
    WITH by_season AS (SELECT town, season, mm FROM silver.rainfall)
    SELECT * FROM by_season PIVOT (sum(mm) FOR season IN ('wet' AS wet, 'dry' AS dry))
  tables: [silver.rainfall]
  tier: beyond

- id: qualify-subquery
  lang: sql
  code: |
    SELECT * FROM bronze.bids
    QUALIFY row_number() OVER (PARTITION BY lot_id ORDER BY price DESC) <= (SELECT max(top_n) FROM ref.limits)
  tables: [bronze.bids, ref.limits]
  tier: beyond

- id: read-files
  lang: sql
  code: |
    SELECT f.*, s.site_name
    FROM STREAM read_files('/Volumes/main/drop/weather/', format => 'csv', header => true) f
    JOIN ref.sites s USING (site_id)
  tables: [ref.sites]
  tier: beyond

- id: scripting-block
  lang: sql
  code: |
    BEGIN
      IF EXISTS (SELECT 1 FROM silver.timetable) THEN
        INSERT INTO gold.late_trains SELECT * FROM silver.arrivals WHERE delay_min > 5;
      END IF;
    END
  tables: [gold.late_trains, silver.arrivals, silver.timetable]
  tier: beyond

- id: stream-as-cte-name
  lang: sql
  code: |
    WITH stream AS (SELECT * FROM silver.plays WHERE kind = 'stream')
    SELECT * FROM stream WHERE seconds > 30
  tables: [silver.plays]
  tier: beyond

- id: stream-watermark
  lang: sql
  code: |
    SELECT i.ad_id, c.clicked_at
    FROM STREAM(bronze.impressions) WATERMARK shown_at DELAY OF INTERVAL 5 MINUTES AS i
    JOIN STREAM(bronze.ad_clicks) WATERMARK clicked_at DELAY OF INTERVAL 5 MINUTES AS c
      ON c.ad_id = i.ad_id
  tables: [bronze.ad_clicks, bronze.impressions]
  tier: beyond

- id: streaming-table-expectations
  lang: sql
  code: |
    CREATE OR REFRESH STREAMING TABLE silver.swipes (
      CONSTRAINT has_card EXPECT (card_id IS NOT NULL) ON VIOLATION DROP ROW
    )
    COMMENT 'Taken from the gate feed'
    AS SELECT * FROM STREAM(bronze.swipes_raw)
  tables: [bronze.swipes_raw, silver.swipes]
  tier: beyond

- id: streaming-table-plain
  lang: sql
  code: |
    CREATE OR REFRESH STREAMING TABLE silver.alarms AS SELECT * FROM STREAM bronze.alarms_raw
  tables: [bronze.alarms_raw, silver.alarms]
  tier: beyond

- id: table-statement
  lang: sql
  code: |
    TABLE silver.tariffs_old UNION ALL TABLE silver.tariffs_new
  tables: [silver.tariffs_new, silver.tariffs_old]
  tier: beyond

- id: token-dotted-key
  lang: sql
  code: |
    SELECT * FROM ${pipeline.source_schema}.readings WHERE day >= '${pipeline.first_day}'
  tables: ['${pipeline.source_schema}.readings']
  tier: beyond

- id: token-glued
  lang: sql
  code: |
    SELECT * FROM ${env}_raw.orders o JOIN silver.stores_${region} s USING (store_id)
  tables: ['${env}_raw.orders', 'silver.stores_${region}']
  tier: beyond

- id: token-parts
  lang: sql
  code: |
    SELECT * FROM ${catalog}.${schema}.orders o JOIN ${catalog}.ref.stores s USING (store_id)
  tables: ['${catalog}.${schema}.orders', '${catalog}.ref.stores']
  tier: beyond

- id: unpivot
  lang: sql
  code: |
    SELECT * FROM gold.budget_wide UNPIVOT INCLUDE NULLS (amount FOR half IN (h1, h2))
  tables: [gold.budget_wide]
  tier: beyond

- id: py-bad-sql
  lang: python
  code: |
    result = spark.sql("SELECT * FROM (SELECT order_id FROM silver.orders")
  error: sql-syntax
  tier: spec

- id: py-cross-apply
  lang: python
  code: |
    result = spark.sql("SELECT * FROM silver.products p CROSS APPLY split_tags(p.tags) t")
  error: sql-syntax
  tier: spec

- id: py-delta-for-name
  lang: python
  code: |
    from delta.tables import DeltaTable

    result = DeltaTable.forName(spark, "silver.patients").toDF()
  tables: [silver.patients]
  tier: spec

- id: py-fstring-constant
  lang: python
  code: |
    LAYER = "silver"

    result = spark.table(f"{LAYER}.orders")
  tables: [silver.orders]
  tier: spec

- id: py-fstring-sql
  lang: python
  code: |
    LAYER = "bronze"

    result = spark.sql(
        f"SELECT * FROM {LAYER}.scans s "
        "JOIN " + f"{LAYER}.gates g USING (gate_id)"
    )
  tables: [bronze.gates, bronze.scans]
  tier: spec

- id: py-implicit-concat
  lang: python
  code: |
    refunds = spark.table("main." "silver." "refunds")
    result = spark.sql(
        "SELECT * FROM silver.orders o "
        'JOIN silver.stores s USING (store_id)'
    )
  tables: [main.silver.refunds, silver.orders, silver.stores]
  tier: spec

- id: py-inside-function-and-branches
  lang: python
  code: |
    def build(spark, full):
        if full:
            rows = spark.table("silver.full_load")
        else:
            rows = spark.table("silver.delta_load")
        return rows.join(spark.sql("SELECT * FROM ref.sites"), "site_id")
  tables: [ref.sites, silver.delta_load, silver.full_load]
  tier: spec

- id: py-no-reads
  lang: python
  code: |
    result = spark.range(10).union(spark.createDataFrame([(11,)], "id long"))
  tables: []
  tier: spec

- id: py-path-reads
  lang: python
  code: |
    a = spark.read.parquet("/mnt/landing/orders")
    b = spark.read.csv("/mnt/landing/silver.stores", header=True)
    result = spark.sql("SELECT * FROM delta.`/mnt/landing/regions`")
  tables: []
  tier: spec

- id: py-path-runtime-is-fine
  lang: python
  code: |
    def build(spark, folder):
        return spark.read.parquet(f"{folder}/weather").join(spark.table("ref.sites"), "site_id")
  tables: [ref.sites]
  tier: spec

- id: py-plus-literals
  lang: python
  code: |
    result = spark.table("silver" + "." + "order_lines")
  tables: [silver.order_lines]
  tier: spec

- id: py-read-table
  lang: python
  code: |
    result = spark.read.table("main.silver.orders").join(spark.read.table('silver.stores'), "store_id")
  tables: [main.silver.orders, silver.stores]
  tier: spec

- id: py-readstream-table
  lang: python
  code: |
    result = (
        spark
        .readStream
        .table("bronze.taps")
    )
  tables: [bronze.taps]
  tier: spec

- id: py-runtime-format
  lang: python
  code: |
    import sys

    result = spark.table("{}.orders".format(sys.argv[1]))
  error: runtime-name
  tier: spec

- id: py-runtime-function-result
  lang: python
  code: |
    from naming import table_for

    result = spark.read.table(table_for("orders"))
  error: runtime-name
  tier: spec

- id: py-runtime-in-sql
  lang: python
  code: |
    def build(spark, layer):
        return spark.sql(f"SELECT * FROM {layer}.orders JOIN ref.stores USING (store_id)")
  error: runtime-name
  tier: spec

- id: py-runtime-parameter-direct
  lang: python
  code: |
    def build(spark, source):
        return spark.readStream.table(source).join(spark.table("ref.sites"), "site_id")
  error: runtime-name
  tier: spec

- id: py-syntax-missing-colon
  lang: python
  code: |
    def build(spark)
        return spark.table("silver.orders")
  error: python-syntax
  tier: spec

- id: py-syntax-unclosed
  lang: python
  code: |
    result = spark.table("silver.orders").select("order_id"
  error: python-syntax
  tier: spec

- id: py-table
  lang: python
  code: |
    result = spark.table("silver.orders").where("amount > 0")
  tables: [silver.orders]
  tier: spec

- id: py-temp-view-in-sql
  lang: python
  code: |
    spark.table("bronze.returns_raw").dropDuplicates().createOrReplaceTempView("tidy_returns")
    result = spark.sql("SELECT * FROM tidy_returns JOIN silver.products USING (sku)")
  tables: [bronze.returns_raw, silver.products]
  tier: spec

- id: py-temp-view-made-by-sql
  lang: python
  code: |
    spark.sql("CREATE OR REPLACE TEMP VIEW open_lanes AS SELECT * FROM silver.lanes WHERE is_open")
    result = spark.table("open_lanes")
  tables: [silver.lanes]
  tier: spec

- id: py-comments-and-docstrings
  lang: python
  code: |
    # Databricks notebook source
    """Used to call spark.table("legacy.orders")."""
    # old = spark.sql("SELECT * FROM legacy.customers")

    # COMMAND ----------

    print("reading with SELECT * FROM legacy.stores")
    result = spark.table("silver.orders")
  tables: [silver.orders]
  tier: beyond

- id: py-constant-augmented
  lang: python
  code: |
    SOURCE = "silver.orders"
    SOURCE += spark.conf.get("job.suffix")

    result = spark.table(SOURCE)
  error: runtime-name
  tier: beyond

- id: py-constant-reassigned
  lang: python
  code: |
    import os

    LAYER = "silver"
    if "JOB_LAYER" in os.environ:
        LAYER = os.environ["JOB_LAYER"]

    result = spark.table(f"{LAYER}.orders")
  error: runtime-name
  tier: beyond

- id: py-constant-replaced-by-import
  lang: python
  code: |
    LAYER = "silver"
    try:
        from site_settings import LAYER
    except ImportError:
        pass

    result = spark.table(f"{LAYER}.orders")
  error: runtime-name
  tier: beyond

- id: py-constant-shadowed-by-parameter
  lang: python
  code: |
    LAYER = "silver"

    def build(spark, LAYER):
        return spark.table(f"{LAYER}.orders")
  error: runtime-name
  tier: beyond

- id: py-delta-table-alias
  lang: python
  code: |
    from delta.tables import DeltaTable as Delta

    result = Delta.forName(spark, "gold.dim_supplier").toDF()
  tables: [gold.dim_supplier]
  tier: beyond

- id: py-dict-lookup
  lang: python
  code: |
    TABLES = {"guests": "silver.guests", "rooms": "silver.rooms"}

    result = spark.table(TABLES["guests"])
  tables: [silver.guests]
  tier: beyond

- id: py-dlt-read
  lang: python
  code: |
    import dlt

    @dlt.table(name="priced_fills", comment="joined from fills")
    def priced_fills():
        return dlt.read_stream("fills").join(dlt.read("instruments"), "symbol")
  tables: [fills, instruments]
  tier: beyond

- id: py-dp-decorator-is-not-a-read
  lang: python
  code: |
    from pyspark import pipelines as dp

    @dp.table(name="footfall")
    @dp.expect_or_drop("has_gate", "gate_id IS NOT NULL")
    def footfall():
        return spark.read.table("silver.swipes")
  tables: [silver.swipes]
  tier: beyond

- id: py-foreach-batch-session
  lang: python
  code: |
    def post(batch, batch_id):
        centres = batch.sparkSession.table("ref.cost_centres")
        batch.join(centres, "centre_id").write.mode("append").parquet("/mnt/out/journal")

    spark.readStream.table("bronze.journal").writeStream.foreachBatch(post).start()
  tables: [bronze.journal, ref.cost_centres]
  tier: beyond

- id: py-format-delta-table
  lang: python
  code: |
    result = spark.read.format("delta").table("silver.stock_moves")
  tables: [silver.stock_moves]
  tier: beyond

- id: py-helper-called-with-literals
  lang: python
  code: |
    def read(name):
        return spark.table("silver." + name)

    result = read("crews").join(read("shifts"), "crew_id")
  tables: [silver.crews, silver.shifts]
  tier: beyond

- id: py-local-constants
  lang: python
  code: |
    def claims(spark):
        name = "silver.claims"
        return spark.table(name)

    def reserves(spark):
        name = "gold.reserves"
        return spark.table(name)
  tables: [gold.reserves, silver.claims]
  tier: beyond

- id: py-loop-list-extended
  lang: python
  code: |
    names = ["bronze.sales_north"]
    names.extend(spark.conf.get("job.extra_tables").split(","))

    for name in names:
        spark.table(name).count()
  error: runtime-name
  tier: beyond

- id: py-non-spark-sql
  lang: python
  code: |
    import duckdb

    local = duckdb.sql("SELECT * FROM scratch.notes")
    result = spark.table("silver.rainfall")
  tables: [silver.rainfall]
  tier: beyond

- id: py-non-spark-table
  lang: python
  code: |
    import pyarrow as pa
    import streamlit as st

    rows = spark.table("silver.surveys").toPandas()
    st.table(rows)
    extra = pa.table({"wave": [1, 2]})
  tables: [silver.surveys]
  tier: beyond

- id: py-query-from-constants
  lang: python
  code: |
    CATALOG = "main"
    SCHEMA = f"{CATALOG}.silver"
    QUERY = "SELECT * FROM " + SCHEMA + ".wages"

    result = spark.sql(QUERY)
  tables: [main.silver.wages]
  tier: beyond

- id: py-reader-variable
  lang: python
  code: |
    reader = spark.read
    result = reader.table("silver.trips")
  tables: [silver.trips]
  tier: beyond

- id: py-runtime-value-in-where
  lang: python
  code: |
    def after(spark, last_seen):
        name = "bronze.price_lists"
        return spark.sql(f"SELECT * FROM {name} WHERE version > {last_seen} AND region = '{last_seen}'")
  tables: [bronze.price_lists]
  tier: beyond

- id: py-self-spark
  lang: python
  code: |
    class LeaseJob:
        def __init__(self, spark):
            self.spark = spark

        def build(self):
            return self.spark.table("silver.leases").join(self.spark.sql("SELECT * FROM silver.tenants"), "tenant_id")
  tables: [silver.leases, silver.tenants]
  tier: beyond

- id: py-sql-args
  lang: python
  code: |
    def build(spark, day):
        paid = spark.sql("SELECT * FROM silver.payments WHERE day = :day", args={"day": day})
        return paid.union(spark.sql("SELECT * FROM silver.refunds WHERE day = ?", args=[day]))
  tables: [silver.payments, silver.refunds]
  tier: beyond

- id: py-sql-identifier-runtime-arg
  lang: python
  code: |
    def build(spark, source):
        return spark.sql("SELECT * FROM IDENTIFIER(:src)", args={"src": source})
  error: runtime-name
  tier: beyond

- id: py-token-in-name
  lang: python
  code: |
    result = spark.read.table("${catalog}.${env}_raw.orders")
  tables: ['${catalog}.${env}_raw.orders']
  tier: beyond

- id: py-describe-history
  lang: python
  code: |
    version = spark.sql("DESCRIBE HISTORY bronze.headlines LIMIT 1").first()[0]
    result = spark.read.option("versionAsOf", version).table("bronze.headlines")
  tables: [bronze.headlines]
  tier: beyond

- id: cte-before-insert
  lang: sql
  code: |
    WITH c AS (SELECT * FROM silver.a) INSERT INTO gold.t SELECT * FROM c
  tables: [gold.t, silver.a]
  tier: beyond

- id: cte-before-merge
  lang: sql
  code: |
    WITH c AS (SELECT * FROM silver.a), d AS (SELECT * FROM C)
    MERGE INTO gold.t t USING d ON t.id = d.id WHEN MATCHED THEN DELETE
  tables: [gold.t, silver.a]
  tier: beyond

- id: cte-in-merge-source
  lang: sql
  code: |
    MERGE INTO gold.t t USING (WITH c AS (SELECT * FROM silver.a) SELECT * FROM c) s ON t.id = s.id
    WHEN NOT MATCHED BY SOURCE AND t.id IN (SELECT id FROM silver.b) THEN UPDATE SET t.gone = true
  tables: [gold.t, silver.a, silver.b]
  tier: beyond

- id: cte-after-insert
  lang: sql
  code: |
    INSERT OVERWRITE TABLE gold.t PARTITION (day = '2025') (a, b) WITH c AS (SELECT * FROM silver.a) SELECT * FROM c
  tables: [gold.t, silver.a]
  tier: beyond

- id: cte-named-like-target
  lang: sql
  code: |
    WITH orders AS (SELECT * FROM silver.a) INSERT INTO orders SELECT * FROM orders
  tables: [orders, silver.a]
  tier: beyond

- id: cte-forward-reference
  lang: sql
  code: |
    WITH a AS (SELECT * FROM b), b AS (SELECT * FROM silver.x) SELECT * FROM a JOIN b
  tables: [b, silver.x]
  tier: beyond

- id: cte-recursive
  lang: sql
  code: |
    WITH RECURSIVE tree(id) MAX RECURSION LEVEL 20 AS (
      SELECT id FROM silver.staff UNION ALL SELECT s.id FROM silver.staff s JOIN tree t ON s.boss = t.id
    ) SELECT * FROM tree
  tables: [silver.staff]
  tier: beyond

- id: cte-over-union
  lang: sql
  code: |
    WITH c AS (SELECT * FROM silver.a) SELECT * FROM c UNION ALL (SELECT * FROM c) ORDER BY (SELECT 1 FROM c)
  tables: [silver.a]
  tier: beyond

- id: cte-in-one-union-branch
  lang: sql
  code: |
    (WITH c AS (SELECT * FROM silver.a) SELECT * FROM c) UNION ALL SELECT * FROM c
  tables: [c, silver.a]
  tier: beyond

- id: cte-ends-with-statement
  lang: sql
  code: |
    WITH c AS (SELECT * FROM silver.a) SELECT * FROM c; SELECT * FROM c
  tables: [c, silver.a]
  tier: beyond

- id: cte-in-lateral-and-scalar
  lang: sql
  code: |
    WITH c AS (SELECT * FROM silver.a)
    SELECT (SELECT max(x) FROM c) FROM silver.b b, LATERAL (SELECT * FROM c WHERE c.id = b.id)
    WHERE EXISTS (WITH d AS (SELECT * FROM c) SELECT 1 FROM d)
  tables: [silver.a, silver.b]
  tier: beyond

- id: cte-in-table-argument
  lang: sql
  code: |
    SELECT * FROM f(TABLE(WITH c AS (SELECT * FROM silver.a) SELECT * FROM c) PARTITION BY id ORDER BY ts)
  tables: [silver.a]
  tier: beyond

- id: cte-in-parenthesized-join
  lang: sql
  code: |
    WITH c AS (SELECT * FROM silver.a) SELECT * FROM (c JOIN silver.b USING (id))
  tables: [silver.a, silver.b]
  tier: beyond

- id: cte-without-as
  lang: sql
  code: |
    WITH c (SELECT * FROM silver.a) SELECT * FROM c
  tables: [silver.a]
  tier: beyond

- id: cte-of-values
  lang: sql
  code: |
    WITH codes(id) AS (VALUES (1), (2)) SELECT * FROM codes JOIN silver.a USING (id)
  tables: [silver.a]
  tier: beyond

- id: cte-before-update
  lang: sql
  code: |
    WITH c AS (SELECT * FROM silver.a) UPDATE gold.t SET x = 1 WHERE id IN (SELECT id FROM c)
  tables: [gold.t, silver.a]
  tier: beyond

- id: cte-before-pipe
  lang: sql
  code: |
    WITH c AS (FROM silver.a |> WHERE x > 1) FROM c |> JOIN c AS d USING (id) |> UNION ALL TABLE silver.b
  tables: [silver.a, silver.b]
  tier: beyond

- id: cte-before-multi-insert
  lang: sql
  code: |
    WITH c AS (SELECT * FROM silver.a) FROM c INSERT INTO gold.x SELECT a INSERT OVERWRITE gold.y SELECT b
  tables: [gold.x, gold.y, silver.a]
  tier: beyond

- id: alias-named-like-table
  lang: sql
  code: |
    SELECT * FROM (SELECT * FROM silver.a) orders WHERE id IN (SELECT id FROM orders)
  tables: [orders, silver.a]
  tier: beyond

- id: hint-names-no-table
  lang: sql
  code: |
    SELECT /*+ BROADCAST(b), REPARTITION(4) */ * FROM silver.a JOIN silver.b b USING (id)
  tables: [silver.a, silver.b]
  tier: beyond

- id: keywords-as-names
  lang: sql
  code: |
    SELECT t.table, t.from FROM silver.order t JOIN silver.table JOIN silver.values JOIN silver.stream JOIN order.select
  tables: [order.select, silver.order, silver.stream, silver.table, silver.values]
  tier: beyond

- id: digits-in-names
  lang: sql
  code: |
    SELECT 10d, 1.5BD, 2L FROM bronze.10d JOIN main.2024_raw.3d_models
  tables: [bronze.10d, main.2024_raw.3d_models]
  tier: beyond

- id: quoted-names
  lang: sql
  code: |
    SELECT * FROM `my-catalog` . `raw`.`Order Lines`
  tables: [my-catalog.raw.order lines]
  tier: beyond

- id: comments-and-strings
  lang: sql
  code: |
    -- FROM legacy.x; it's old
    SELECT 'FROM legacy.y;', "it's; ${x}", r'\d' /* FROM /* nested */ legacy.z */ FROM silver.a;;
    -- the end
  tables: [silver.a]
  tier: beyond

- id: time-travel
  lang: sql
  code: |
    SELECT * FROM silver.a VERSION AS OF 3 a JOIN silver.b@v12 b JOIN silver.c@20250101000000000
    JOIN silver.d TIMESTAMP AS OF date_sub(current_date(), 1)
  tables: [silver.a, silver.b, silver.c, silver.d]
  tier: beyond

- id: table-options
  lang: sql
  code: |
    SELECT * FROM STREAM bronze.a WITH (SKIPCHANGECOMMITS) AS a
  tables: [bronze.a]
  tier: beyond

- id: table-changes
  lang: sql
  code: |
    SELECT * FROM table_changes('silver.a', (SELECT max(v) FROM silver.b)) c
  tables: [silver.a, silver.b]
  tier: beyond

- id: table-changes-variable
  lang: sql
  code: |
    SELECT * FROM table_changes(:name, 1)
  error: runtime-name
  tier: beyond

- id: table-argument-forms
  lang: sql
  code: |
    SELECT * FROM f(TABLE silver.a, 3) JOIN g(n => 1, input => TABLE silver.b)
    JOIN h(TABLE(silver.c) WITH SINGLE PARTITION)
  tables: [silver.a, silver.b, silver.c]
  tier: beyond

- id: table-in-from
  lang: sql
  code: |
    SELECT * FROM TABLE(silver.a) t
  tables: [silver.a]
  tier: beyond

- id: event-log
  lang: sql
  code: |
    SELECT * FROM event_log(TABLE(silver.a))
  tables: [silver.a]
  tier: beyond

- id: table-in-predicate
  lang: sql
  code: |
    SELECT * FROM silver.a WHERE id IN (TABLE silver.b)
  tables: [silver.a, silver.b]
  tier: beyond

- id: insert-table
  lang: sql
  code: |
    INSERT INTO gold.t TABLE silver.a
  tables: [gold.t, silver.a]
  tier: beyond

- id: insert-values
  lang: sql
  code: |
    INSERT INTO gold.t (a, b) VALUES (1, DEFAULT), (2, (SELECT max(x) FROM silver.a))
  tables: [gold.t, silver.a]
  tier: beyond

- id: insert-from-first
  lang: sql
  code: |
    INSERT INTO gold.t FROM silver.a SELECT x
  tables: [gold.t, silver.a]
  tier: beyond

- id: insert-parenthesized
  lang: sql
  code: |
    INSERT INTO gold.t BY NAME (SELECT * FROM silver.a) UNION ALL (SELECT * FROM silver.b)
  tables: [gold.t, silver.a, silver.b]
  tier: beyond

- id: insert-replace-subquery
  lang: sql
  code: |
    INSERT INTO gold.t REPLACE WHERE d IN (SELECT d FROM silver.b) SELECT * FROM silver.a
  tables: [gold.t, silver.a, silver.b]
  tier: beyond

- id: insert-replace-on
  lang: sql
  code: |
    INSERT INTO gold.t AS t REPLACE ON t.id <=> s.id (SELECT * FROM silver.a) AS s
  tables: [gold.t, silver.a]
  tier: beyond

- id: insert-directory
  lang: sql
  code: |
    INSERT OVERWRITE DIRECTORY '/out' USING parquet OPTIONS (a 1) SELECT * FROM silver.a
  tables: [silver.a]
  tier: beyond

- id: insert-identifier
  lang: sql
  code: |
    INSERT INTO IDENTIFIER('gold.t') (x) SELECT IDENTIFIER(:col) FROM silver.a
  tables: [gold.t, silver.a]
  tier: beyond

- id: insert-into-path
  lang: sql
  code: |
    INSERT INTO delta.`/mnt/t` SELECT * FROM silver.a
  tables: [silver.a]
  tier: beyond

- id: insert-without-query
  lang: sql
  code: |
    INSERT INTO gold.t
  error: sql-syntax
  tier: beyond

- id: update-and-delete
  lang: sql
  code: |
    UPDATE gold.t SET x = (SELECT max(x) FROM silver.a); DELETE FROM gold.u u WHERE EXISTS (SELECT 1 FROM silver.b)
  tables: [gold.t, gold.u, silver.a, silver.b]
  tier: beyond

- id: clone-forms
  lang: sql
  code: |
    CREATE OR REPLACE TABLE dev.a SHALLOW CLONE gold.a VERSION AS OF 3;
    REPLACE TABLE dev.b DEEP CLONE gold.b LOCATION '/x'
  tables: [dev.a, dev.b, gold.a, gold.b]
  tier: beyond

- id: ctas-generated-columns
  lang: sql
  code: |
    CREATE TABLE gold.t (id BIGINT GENERATED ALWAYS AS IDENTITY, m MAP<STRING, INT> COMMENT 'as like') CLUSTER BY AUTO
    WITH ROW FILTER f ON (id) AS (SELECT * FROM silver.a)
  tables: [gold.t, silver.a]
  tier: beyond

- id: ctas-without-as
  lang: sql
  code: |
    CREATE TABLE gold.t USING DELTA WITH c AS (SELECT * FROM silver.a) SELECT * FROM c
  tables: [gold.t, silver.a]
  tier: beyond

- id: ctas-stored-as
  lang: sql
  code: |
    CREATE TABLE gold.t STORED AS PARQUET AS SELECT * FROM silver.a
  tables: [gold.t, silver.a]
  tier: beyond

- id: create-stored-as
  lang: sql
  code: |
    CREATE EXTERNAL TABLE gold.t (a INT) STORED AS PARQUET LOCATION '/x'
  tables: [gold.t]
  tier: beyond

- id: ctas-broken
  lang: sql
  code: |
    CREATE TABLE gold.t AS SELECT * FROM silver.a WHERE
  error: sql-syntax
  tier: beyond

- id: ctas-misspelled
  lang: sql
  code: |
    CREATE TABLE gold.t AS SELCT * FROM silver.a
  error: sql-syntax
  tier: beyond

- id: create-misspelled
  lang: sql
  code: |
    CREATE TABEL gold.t AS SELECT * FROM silver.a
  error: sql-syntax
  tier: beyond

- id: select-misspelled
  lang: sql
  code: |
    SELEC orders
  error: sql-syntax
  tier: beyond

- id: from-misspelled
  lang: sql
  code: |
    SELECT * FORM silver.a
  error: sql-syntax
  tier: beyond

- id: select-into
  lang: sql
  code: |
    SELECT * INTO gold.t FROM silver.a
  error: sql-syntax
  tier: beyond

- id: tsql-nolock
  lang: sql
  code: |
    SELECT * FROM silver.a WITH (NOLOCK)
  error: sql-syntax
  tier: beyond

- id: missing-semicolon
  lang: sql
  code: |
    SELECT * FROM silver.a
    SELECT * FROM silver.b
  error: sql-syntax
  tier: beyond

- id: missing-semicolon-after-use
  lang: sql
  code: |
    USE CATALOG main
    SELECT * FROM silver.a
  tables: [silver.a]
  tier: beyond

- id: view-on-schedule
  lang: sql
  code: |
    CREATE MATERIALIZED VIEW gold.v SCHEDULE EVERY 1 HOUR AS SELECT * FROM silver.a
  tables: [gold.v, silver.a]
  tier: beyond

- id: view-hides-after-creation
  lang: sql
  code: |
    CREATE TEMP VIEW orders AS SELECT * FROM orders WHERE x; SELECT * FROM orders
  tables: [orders]
  tier: beyond

- id: view-over-files
  lang: sql
  code: |
    CREATE TEMPORARY VIEW raw USING csv OPTIONS (path '/x'); SELECT * FROM raw; DROP VIEW IF EXISTS raw
  tables: []
  tier: beyond

- id: live-view-declared-later
  lang: sql
  code: |
    CREATE LIVE TABLE t AS SELECT * FROM LIVE.v;
    CREATE TEMPORARY STREAMING LIVE VIEW v AS SELECT * FROM STREAM(bronze.a)
  tables: [bronze.a, t]
  tier: beyond

- id: apply-changes
  lang: sql
  code: |
    CREATE OR REFRESH STREAMING TABLE silver.users;
    APPLY CHANGES INTO silver.users FROM STREAM(bronze.feed) KEYS (id) APPLY AS DELETE WHEN op = 'D'
    SEQUENCE BY ts COLUMNS * EXCEPT (op) STORED AS SCD TYPE 2
  tables: [bronze.feed, silver.users]
  tier: beyond

- id: auto-cdc-flow
  lang: sql
  code: |
    CREATE FLOW f COMMENT 'x' AS AUTO CDC INTO silver.users FROM STREAM bronze.feed KEYS (id) SEQUENCE BY ts
  tables: [bronze.feed, silver.users]
  tier: beyond

- id: auto-cdc-inline
  lang: sql
  code: |
    CREATE OR REFRESH STREAMING TABLE silver.users FLOW AUTO CDC FROM (SELECT * FROM STREAM bronze.feed) KEYS (id) SEQUENCE BY ts
  tables: [bronze.feed, silver.users]
  tier: beyond

- id: append-flows
  lang: sql
  code: |
    CREATE FLOW a AS INSERT INTO silver.t BY NAME SELECT * FROM STREAM bronze.a;
    CREATE FLOW b AS INSERT INTO ONCE silver.t BY NAME SELECT * FROM bronze.b
  tables: [bronze.a, bronze.b, silver.t]
  tier: beyond

- id: copy-into
  lang: sql
  code: |
    COPY INTO bronze.t FROM (SELECT a, b FROM 's3://drop/x') FILEFORMAT = CSV
  tables: [bronze.t]
  tier: beyond

- id: maintenance
  lang: sql
  code: |
    OPTIMIZE gold.t ZORDER BY (a); VACUUM gold.t RETAIN 168 HOURS; ANALYZE TABLE gold.t COMPUTE STATISTICS;
    ALTER TABLE gold.t SET TBLPROPERTIES ('a' = 'b'); TRUNCATE TABLE gold.t
  tables: [gold.t]
  tier: beyond

- id: settings-and-grants
  lang: sql
  code: |
    SET spark.sql.shuffle.partitions = 8; USE CATALOG main; CREATE SCHEMA IF NOT EXISTS gold; SHOW TABLES IN gold;
    GRANT SELECT ON TABLE gold.t TO `analysts`; REVOKE SELECT ON gold.t FROM `interns`; SELECT * FROM silver.a
  tables: [silver.a]
  tier: beyond

- id: alter-view
  lang: sql
  code: |
    ALTER VIEW gold.v AS SELECT * FROM silver.a
  tables: [gold.v, silver.a]
  tier: beyond

- id: variables
  lang: sql
  code: |
    DECLARE OR REPLACE VARIABLE n INT DEFAULT (SELECT count(*) FROM silver.a); SET VAR n = (SELECT 1 FROM silver.b)
  tables: [silver.a, silver.b]
  tier: beyond

- id: identifier-variable
  lang: sql
  code: |
    DECLARE t = current_user(); SELECT * FROM IDENTIFIER(t)
  error: runtime-name
  tier: beyond

- id: function-bodies
  lang: sql
  code: |
    CREATE FUNCTION rate(c STRING) RETURNS TABLE (r DOUBLE) RETURN SELECT r FROM ref.rates WHERE code = c;
    CREATE FUNCTION g() RETURNS INT LANGUAGE PYTHON AS $$
    # it's Python; from x import y
    return 1
    $$
  tables: [ref.rates]
  tier: beyond

- id: describe-forms
  lang: sql
  code: |
    DESCRIBE DETAIL silver.a; DESC TABLE EXTENDED silver.b; DESCRIBE QUERY SELECT * FROM silver.c; DESCRIBE SCHEMA gold
  tables: [silver.a, silver.b, silver.c]
  tier: beyond

- id: describe-history-as-relation
  lang: sql
  code: |
    SELECT max(version) FROM (DESCRIBE HISTORY silver.a LIMIT 5)
  tables: [silver.a]
  tier: beyond

- id: show-as-relation
  lang: sql
  code: |
    WITH h AS (DESCRIBE DETAIL silver.a) SELECT * FROM h JOIN (SHOW TABLES IN gold)
  tables: [silver.a]
  tier: beyond

- id: execute-literal
  lang: sql
  code: |
    EXECUTE IMMEDIATE 'SELECT * FROM silver.a WHERE x = ?' USING 1
  tables: [silver.a]
  tier: beyond

- id: execute-variable
  lang: sql
  code: |
    EXECUTE IMMEDIATE query
  error: runtime-name
  tier: beyond

- id: call-procedure
  lang: sql
  code: |
    CALL ops.reload('orders')
  error: runtime-name
  tier: beyond

- id: script-loops
  lang: sql
  code: |
    outer: BEGIN
      DECLARE EXIT HANDLER FOR SQLEXCEPTION INSERT INTO gold.t VALUES (0);
      FOR r AS SELECT * FROM silver.a DO
        WHILE (SELECT count(*) FROM silver.b) > CASE WHEN r.x THEN 1 END DO
          IF r.x THEN LEAVE outer; ELSEIF r.y THEN SET n = 1; ELSE DELETE FROM gold.t; END IF;
        END WHILE;
      END FOR;
      REPEAT SELECT 1; UNTIL EXISTS (SELECT 1 FROM silver.c) END REPEAT;
    END outer
  tables: [gold.t, silver.a, silver.b, silver.c]
  tier: beyond

- id: pipe-operators
  lang: sql
  code: |
    SELECT * FROM silver.a |> AS a |> EXTEND x + 1 AS y |> ORDER BY y |> LIMIT 3 |> TABLESAMPLE (1 ROWS)
    |> PIVOT (sum(x) FOR k IN (1)) |> AGGREGATE GROUP BY y AS z |> WHERE z IN (FROM silver.b |> SELECT z) |> SELECT DISTINCT z
  tables: [silver.a, silver.b]
  tier: beyond

- id: trim-from
  lang: sql
  code: |
    SELECT trim(FROM x), overlay(a PLACING b FROM 1), x AS table FROM silver.a
  tables: [silver.a]
  tier: beyond

- id: own-function-with-known-name
  lang: sql
  code: |
    SELECT levenshtein(), datediff(a), split_part(a), date_trunc(a), to_date(), ai_query('m', x, failOnError => false) FROM silver.a
  tables: [silver.a]
  tier: beyond

- id: parameter-markers
  lang: sql
  code: |
    SELECT * FROM silver.a WHERE d = :day AND x = ? AND y = $region AND z = {{ zone }} LIMIT :n
  tables: [silver.a]
  tier: beyond

- id: widget-in-name
  lang: sql
  code: |
    SELECT * FROM $schema.orders
  error: runtime-name
  tier: beyond

- id: marker-as-name
  lang: sql
  code: |
    SELECT * FROM :name
  error: runtime-name
  tier: beyond

- id: token-as-clause
  lang: sql
  code: |
    SELECT ${columns}, cast(x AS ${type}) FROM silver.a a WHERE x ${op} 3 ${more} AND k = ${secret:s/k}
    AND d > now() - INTERVAL ${days} DAYS ORDER BY x ${direction} ${limit}
  tables: [silver.a]
  tier: beyond

- id: token-in-quotes
  lang: sql
  code: |
    SELECT * FROM `${catalog}`.`${a.b}`.t JOIN IDENTIFIER('${catalog}.s.u')
  tables: ['${catalog}.${a.b}.t', '${catalog}.s.u']
  tier: beyond

- id: token-in-path
  lang: sql
  code: |
    SELECT * FROM delta.`${root}/orders` JOIN json.`${path}`
  tables: []
  tier: beyond

- id: schema-named-like-format
  lang: sql
  code: |
    SELECT * FROM delta.orders
  tables: [delta.orders]
  tier: beyond

- id: notebook-languages
  lang: sql
  code: |
    -- Databricks notebook source
    -- MAGIC %md
    -- MAGIC Don't read FROM legacy.x

    -- COMMAND ----------

    -- DBTITLE 1,Load
    -- MAGIC %python
    -- MAGIC for name in ["a"]:
    -- MAGIC     spark.table(f"bronze.{name}").createOrReplaceTempView("v")

    -- COMMAND ----------

    SELECT * FROM v JOIN silver.b
  tables: [bronze.a, silver.b]
  tier: beyond

- id: notebook-scala
  lang: sql
  code: |
    -- Databricks notebook source
    -- MAGIC %scala
    -- MAGIC spark.table("silver.a")
  error: sql-syntax
  tier: beyond

- id: nothing-but-comments
  lang: sql
  code: |
    -- nothing yet
  tables: []
  tier: beyond

- id: py-loop-over-dict
  lang: python
  code: |
    SOURCES = {"a": {"schema": "bronze"}, "b": {"schema": "bronze"}}
    for name, spec in sorted(SOURCES.items()):
        spark.table(f"{spec['schema']}.{name}")
  tables: [bronze.a, bronze.b]
  tier: beyond

- id: py-comprehension-and-reduce
  lang: python
  code: |
    from functools import reduce
    frames = [spark.table(f"bronze.sales_{r.lower()}") for r in "EU,US,XX".split(",") if r != "XX"]
    result = reduce(lambda a, b: a.union(b), frames)
  tables: [bronze.sales_eu, bronze.sales_us]
  tier: beyond

- id: py-map-bound-method
  lang: python
  code: |
    a, b = map(spark.table, ("silver.a", "silver.b"))
  tables: [silver.a, silver.b]
  tier: beyond

- id: py-method-in-variable
  lang: python
  code: |
    read = spark.read.option("x", 1).table
    read(tableName="silver.a")
  tables: [silver.a]
  tier: beyond

- id: py-formats
  lang: python
  code: |
    spark.table("{}.{t}".format("silver", t="a"))
    spark.table("%s.%s" % ("silver", "b"))
    spark.table(".".join(["silver", "c"]))
    spark.table("bronze.d".replace("bronze", "silver"))
    spark.table(f"silver.m_{1:02d}")
  tables: [silver.a, silver.b, silver.c, silver.d, silver.m_01]
  tier: beyond

- id: py-union-by-join
  lang: python
  code: |
    import textwrap
    query = " UNION ALL ".join(f"SELECT * FROM bronze.{t}" for t in ["a", "b"])
    spark.sql(textwrap.dedent(query).strip())
  tables: [bronze.a, bronze.b]
  tier: beyond

- id: py-union-of-unknown
  lang: python
  code: |
    def build(spark, names):
        return spark.sql(" UNION ALL ".join(f"SELECT * FROM {t}" for t in names))
  error: runtime-name
  tier: beyond

- id: py-query-grown-in-branches
  lang: python
  code: |
    def build(spark, day, wide):
        query = "SELECT * FROM silver.a a"
        if wide:
            query += " JOIN silver.b b USING (id)"
        query += " WHERE 1 = 1"
        for column in day.columns:
            query += f" AND {column} IS NOT NULL"
        return spark.sql(query)
  tables: [silver.a, silver.b]
  tier: beyond

- id: py-many-optional-filters
  lang: python
  code: |
    def build(spark, o):
        query = "SELECT * FROM silver.a WHERE true"
        if o.a: query += " AND a = 1"
        if o.b: query += " AND b = 1"
        if o.c: query += " AND c = 1"
        if o.d: query += " AND d = 1"
        if o.e: query += " AND e = 1"
        if o.f: query += " AND f = 1"
        if o.g: query += " AND g = 1"
        if o.h: query += " AND h = 1"
        if o.i: query += " AND i = 1"
        if o.j: query += " AND j = 1"
        return spark.sql(query)
  tables: [silver.a]
  tier: beyond

- id: py-merge-with-runtime-columns
  lang: python
  code: |
    def upsert(df, batch_id):
        view = f"updates_{batch_id}"
        df.createOrReplaceTempView(view)
        sets = ", ".join(f"t.{c} = s.{c}" for c in df.columns)
        df.sparkSession.sql(f"""MERGE INTO gold.t t USING {view} s ON {condition(df)}
            WHEN MATCHED THEN UPDATE SET {sets}
            WHEN NOT MATCHED THEN INSERT ({", ".join(df.columns)}) VALUES ({values(df)}) {more(df)}""")
  tables: [gold.t]
  tier: beyond

- id: py-runtime-clauses
  lang: python
  code: |
    def build(spark, cols, where, order, n, v):
        return spark.sql(f"SELECT {cols} FROM silver.a VERSION AS OF {v} {where} ORDER BY {order} LIMIT {n}")
  tables: [silver.a]
  tier: beyond

- id: py-runtime-in-list
  lang: python
  code: |
    def build(spark, ids):
        return spark.sql("SELECT * FROM silver.a WHERE id IN (" + ",".join(ids) + ") AND x IN %s" % (tuple(ids),))
  tables: [silver.a]
  tier: beyond

- id: py-runtime-join-clause
  lang: python
  code: |
    def build(spark, extra):
        return spark.sql(f"SELECT * FROM silver.a a {extra} WHERE a.x > 1")
  error: runtime-name
  tier: beyond

- id: py-runtime-cte-body
  lang: python
  code: |
    def build(spark, inner):
        return spark.sql(f"WITH c AS ({inner}) SELECT * FROM c JOIN silver.a")
  error: runtime-name
  tier: beyond

- id: py-runtime-cte-list
  lang: python
  code: |
    def build(spark, more):
        return spark.sql(f"WITH c AS (SELECT 1) {more} SELECT * FROM c")
  error: runtime-name
  tier: beyond

- id: py-runtime-union-branch
  lang: python
  code: |
    def build(spark, other):
        return spark.sql(f"SELECT * FROM silver.a UNION ALL {other}")
  error: runtime-name
  tier: beyond

- id: py-runtime-derived-table
  lang: python
  code: |
    def build(spark, other):
        return spark.sql(f"SELECT * FROM ({other}) x")
  error: runtime-name
  tier: beyond

- id: py-runtime-insert-body
  lang: python
  code: |
    def build(spark, query):
        spark.sql(f"INSERT INTO gold.t {query}")
  error: runtime-name
  tier: beyond

- id: py-runtime-ctas-body
  lang: python
  code: |
    def build(spark, query):
        spark.sql(f"CREATE TABLE gold.t AS {query}")
  error: runtime-name
  tier: beyond

- id: py-runtime-suffix
  lang: python
  code: |
    def build(spark, year):
        return spark.sql(f"SELECT * FROM silver.`sales_{year}`")
  error: runtime-name
  tier: beyond

- id: py-runtime-query-from-file
  lang: python
  code: |
    spark.sql(open("q.sql").read())
  error: runtime-name
  tier: beyond

- id: py-runtime-widget
  lang: python
  code: |
    catalog = dbutils.widgets.get("catalog")
    spark.table(f"{catalog}.silver.a")
  error: runtime-name
  tier: beyond

- id: py-runtime-default-parameter
  lang: python
  code: |
    def build(spark, layer="silver"):
        return spark.table(f"{layer}.a")
  error: runtime-name
  tier: beyond

- id: py-runtime-environment-default
  lang: python
  code: |
    import os
    spark.table(os.getenv("T") or "silver.a")
  error: runtime-name
  tier: beyond

- id: py-runtime-one-of-two-calls
  lang: python
  code: |
    def read(name):
        return spark.table(name)
    read("silver.a")
    read(input())
  error: runtime-name
  tier: beyond

- id: py-runtime-global-changed
  lang: python
  code: |
    LAYER = "silver"
    def build():
        return spark.table(f"{LAYER}.a")
    def configure(layer):
        global LAYER
        LAYER = layer
  error: runtime-name
  tier: beyond

- id: py-runtime-dict-updated
  lang: python
  code: |
    import json
    CONFIG = {"source": "silver.a"}
    CONFIG.update(json.loads(text))
    spark.table(CONFIG["source"])
  error: runtime-name
  tier: beyond

- id: py-runtime-list-filled-elsewhere
  lang: python
  code: |
    from discovery import fill
    names = []
    fill(names)
    for name in names:
        spark.table(name)
  error: runtime-name
  tier: beyond

- id: py-runtime-counter
  lang: python
  code: |
    i = 0
    while more():
        spark.table(f"bronze.part_{i}")
        i += 1
  error: runtime-name
  tier: beyond

- id: py-runtime-catalog-listing
  lang: python
  code: |
    for t in spark.catalog.listTables("bronze"):
        spark.table(f"bronze.{t.name}")
  error: runtime-name
  tier: beyond

- id: py-runtime-target
  lang: python
  code: |
    def save(df, name):
        df.write.mode("overwrite").saveAsTable(name)
  error: runtime-name
  tier: beyond

- id: py-runtime-shadowed-by-loop
  lang: python
  code: |
    name = "silver.a"
    def build(rows):
        return [spark.table(name) for name in rows]
  error: runtime-name
  tier: beyond

- id: py-runtime-path-in-sql
  lang: python
  code: |
    def build(spark, path):
        spark.read.format("delta").load(path)
        spark.read.format("delta").load(f"{path}/x.y")
        return spark.sql(f"SELECT * FROM delta.`{path}` JOIN read_files('{path}') JOIN silver.a")
  tables: [silver.a]
  tier: beyond

- id: py-runtime-setting
  lang: python
  code: |
    def build(spark, catalog, n):
        spark.sql(f"USE CATALOG {catalog}")
        spark.sql(f"SET spark.sql.shuffle.partitions = {n}")
        return spark.table("silver.a")
  tables: [silver.a]
  tier: beyond

- id: py-switch-keeps-both
  lang: python
  code: |
    USE_ARCHIVE = False
    spark.table("archive.a" if USE_ARCHIVE else "silver.a")
  tables: [archive.a, silver.a]
  tier: beyond

- id: py-lookup-by-unknown-key
  lang: python
  code: |
    TABLES = {"dev": "dev.a", "prod": "prod.a"}
    spark.table(TABLES[spark.conf.get("env")])
  tables: [dev.a, prod.a]
  tier: beyond

- id: py-constant-defined-after-function
  lang: python
  code: |
    def build():
        return spark.table(SOURCE)
    SOURCE: str = "silver.a"
  tables: [silver.a]
  tier: beyond

- id: py-rebinding
  lang: python
  code: |
    name = "legacy.x"
    name = "silver.a"
    spark.table(name)
    name = "silver.b"
    spark.table(name)
  tables: [silver.a, silver.b]
  tier: beyond

- id: py-helper-defined-first
  lang: python
  code: |
    def qualified(name, layer="silver"):
        return f"{layer}.{name}"
    def read(spark, name):
        return spark.table(qualified(name))
    def main(spark):
        return read(spark, name="a")
  tables: [silver.a]
  tier: beyond

- id: py-classes
  lang: python
  code: |
    from dataclasses import dataclass
    from enum import Enum
    class Layer(Enum):
        SILVER = "silver"
    @dataclass(frozen=True)
    class Table:
        name: str
        layer: Layer = Layer.SILVER
        @property
        def full(self):
            return f"{self.layer.value}.{self.name}"
    class Job:
        source = None
        def __init__(self, session):
            self._session = session
        def run(self):
            return self._read(self.source)
        def _read(self, table):
            return self._session.table(table.full)
    class A(Job):
        source = Table("a")
    class B(Job):
        source = Table(name="b")
        def __init__(self, session):
            super().__init__(session)
            self.extra = session.table("silver.c")
  tables: [silver.a, silver.b, silver.c]
  tier: beyond

- id: py-runtime-attribute
  lang: python
  code: |
    class Job:
        def __init__(self, spark, source):
            self.spark, self.source = spark, source
        def run(self):
            return self.spark.table(self.source)
  error: runtime-name
  tier: beyond

- id: py-sessions
  lang: python
  code: |
    from pyspark.sql import SparkSession
    from helpers import get_spark
    s = SparkSession.builder.appName("x").getOrCreate()
    s.table("silver.a")
    SparkSession.getActiveSession().table("silver.b")
    get_spark().sql("SELECT * FROM silver.c")
    def f(engine: SparkSession, df):
        engine.table("silver.d")
        df._jdf.sparkSession().sql("SELECT * FROM silver.e")
  tables: [silver.a, silver.b, silver.c, silver.d, silver.e]
  tier: beyond

- id: py-other-tables
  lang: python
  code: |
    import duckdb, ibis, sqlalchemy as sa
    import matplotlib.pyplot as plt
    con = duckdb.connect()
    con.sql("SELECT * FROM scratch.notes")
    ibis.table(name="a.b")
    sa.table("x.y")
    def draw(ax, report, rows):
        ax.table(cellText=rows)
        report.table(rows)
        plt.table("a.b")
    spark.table("silver.a")
  tables: [silver.a]
  tier: beyond

- id: py-own-table-method
  lang: python
  code: |
    class Page:
        def table(self, name):
            return name
    Page().table("a.b")
  tables: []
  tier: beyond

- id: py-writes
  lang: python
  code: |
    df = spark.table("silver.a")
    df.write.mode("append").saveAsTable("gold.a")
    df.write.insertInto("gold.b")
    df.writeStream.option("checkpointLocation", path).toTable("gold.c")
    df.writeTo("gold.d").append()
    df.writeStream.format("delta").table("gold.e")
  tables: [gold.a, gold.b, gold.c, gold.d, gold.e, silver.a]
  tier: beyond

- id: py-delta-paths
  lang: python
  code: |
    from delta import DeltaTable
    DeltaTable.forPath(spark, path)
    DeltaTable.forName(spark, "delta.`/mnt/x`")
    spark.read.format("delta").load("/mnt/a.b")
    spark.read.format("delta").load("abfss://c@a.dfs.core.windows.net")
    spark.read.format("jdbc").option("dbtable", "dbo.x").load()
  tables: []
  tier: beyond

- id: py-load-by-name
  lang: python
  code: |
    spark.read.format("iceberg").load("lake.a")
    spark.readStream.format("delta").load("silver.a")
  tables: [lake.a, silver.a]
  tier: beyond

- id: py-table-exists
  lang: python
  code: |
    spark.catalog.tableExists("silver.a")
  tables: [silver.a]
  tier: beyond

- id: py-sql-frames
  lang: python
  code: |
    a = spark.table("silver.a")
    spark.sql("SELECT {a.id} FROM {a} JOIN silver.b WHERE x > {n}", a=a, n=3)
  tables: [silver.a, silver.b]
  tier: beyond

- id: py-sql-identifier-known
  lang: python
  code: |
    spark.sql("SELECT * FROM IDENTIFIER(:s || '.a') WHERE d = :d", {"s": "silver", "d": today()})
    spark.sql("SELECT * FROM IDENTIFIER(?)", args=["silver.b"])
  tables: [silver.a, silver.b]
  tier: beyond

- id: py-sql-statements-split
  lang: python
  code: |
    SCRIPT = """
    TRUNCATE TABLE gold.t;
    INSERT INTO gold.t SELECT * FROM silver.a;
    """
    for statement in SCRIPT.split(";"):
        if statement.strip():
            spark.sql(statement)
  tables: [gold.t, silver.a]
  tier: beyond

- id: py-view-same-name-as-source
  lang: python
  code: |
    spark.table("orders").where("x").createOrReplaceTempView("orders")
    spark.sql("SELECT * FROM orders")
  tables: [orders]
  tier: beyond

- id: py-view-made-in-later-function
  lang: python
  code: |
    def report(spark):
        return spark.sql("SELECT * FROM staged JOIN global_temp.shared")
    def stage(spark):
        spark.table("silver.a").createOrReplaceTempView("Staged")
        spark.range(1).createOrReplaceGlobalTempView("shared")
  tables: [silver.a]
  tier: beyond

- id: py-subquery-in-expression
  lang: python
  code: |
    spark.table("silver.a").filter("id IN (SELECT id FROM ref.keep)")
  tables: [ref.keep, silver.a]
  tier: beyond

- id: py-dlt-factory
  lang: python
  code: |
    import dlt
    def make(name):
        @dlt.table(name=name)
        def table():
            return dlt.read("v").join(spark.table(f"bronze.{name}"))
    for name in ("a", "b"):
        make(name)
    @dlt.view
    def v():
        return spark.range(1)
  tables: [bronze.a, bronze.b]
  tier: beyond

- id: py-dlt-loop-defaults
  lang: python
  code: |
    from pyspark import pipelines as dp
    for name in ("a", "b"):
        @dp.append_flow(target="all", name=name)
        def flow(source=name):
            return spark.readStream.table(f"bronze.{source}")
  tables: [bronze.a, bronze.b]
  tier: beyond

- id: py-auto-cdc
  lang: python
  code: |
    from pyspark import pipelines as dp
    dp.create_auto_cdc_flow(target="silver.users", source="bronze.feed", keys=["id"], sequence_by="ts")
  tables: [bronze.feed, silver.users]
  tier: beyond

- id: py-transform-and-partial
  lang: python
  code: |
    from functools import partial
    def enrich(df, name):
        return df.join(spark.table(name))
    df.transform(enrich, "ref.a").transform(partial(enrich, name="ref.b")).transform(lambda d: enrich(d, "ref.c"))
  tables: [ref.a, ref.b, ref.c]
  tier: beyond

- id: py-thread-pool
  lang: python
  code: |
    from concurrent.futures import ThreadPoolExecutor
    def load(name):
        return spark.table(f"bronze.{name}")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(load, ["a", "b"]))
        pool.submit(load, "c")
  tables: [bronze.a, bronze.b, bronze.c]
  tier: beyond

- id: py-decorated-helper
  lang: python
  code: |
    import functools
    def retry(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            for attempt in range(3):
                try:
                    return function(*args, **kwargs)
                except Exception:
                    continue
        return wrapper
    @retry
    def read(name):
        return spark.table(name)
    read("silver.a")
  tables: [silver.a]
  tier: beyond

- id: py-try-and-match
  lang: python
  code: |
    try:
        name = "silver.a"
        check(name)
    except Exception:
        name = "silver.b"
    match mode():
        case "c":
            name = "silver.c"
    spark.table(name)
  tables: [silver.a, silver.b, silver.c]
  tier: beyond

- id: py-generator
  lang: python
  code: |
    def names():
        for year in range(2023, 2025):
            yield "bronze.y" + str(year)
    for name in names():
        spark.table(name)
  tables: [bronze.y2023, bronze.y2024]
  tier: beyond

- id: py-recursion
  lang: python
  code: |
    def read(name, tries):
        try:
            return spark.table(name)
        except Exception:
            return read(name, tries - 1)
    read("silver.a", 5)
  tables: [silver.a]
  tier: beyond

- id: py-main-guard
  lang: python
  code: |
    def main():
        spark.table("silver.a")
    if __name__ == "__main__":
        main()
  tables: [silver.a]
  tier: beyond

- id: py-after-exit
  lang: python
  code: |
    raise_if_empty()
    assert spark.table("silver.a").count(), "empty"
  tables: [silver.a]
  tier: beyond

- id: py-tokens
  lang: python
  code: |
    LIMIT = ${row_limit}
    name = "a"
    spark.table(f"${catalog}.s.{name}")
    spark.table("${catalog}.s.{}".format("b"))
    spark.sql(f"SELECT * FROM ${{catalog}}.s.c WHERE k = '${secret:scope/key}' LIMIT {LIMIT}")
  tables: ['${catalog}.s.a', '${catalog}.s.b', '${catalog}.s.c']
  tier: beyond

- id: py-notebook-sql-cell
  lang: python
  code: |
    # Databricks notebook source
    # MAGIC %run ./common

    # COMMAND ----------

    spark.table("bronze.a").createOrReplaceTempView("v")

    # COMMAND ----------

    # MAGIC %sql
    # MAGIC SELECT * FROM v
    # MAGIC JOIN silver.b
  tables: [bronze.a, silver.b]
  tier: beyond

- id: py-pandas-on-spark
  lang: python
  code: |
    import pyspark.pandas as ps
    import pandas as pd
    ps.read_table("silver.a")
    pd.read_table("x.tsv")
  tables: [silver.a]
  tier: beyond

- id: py-heavy-arithmetic
  lang: python
  code: |
    total = 0
    for i in range(1000):
        for j in range(1000):
            for k in range(1000):
                total += i * j * k
    spark.table("silver.a")
  tables: [silver.a]
  tier: beyond

- id: py-predefined-table-and-sql
  lang: python
  code: |
    sql("SELECT * FROM silver.a").join(table("silver.b"))
  tables: [silver.a, silver.b]
  tier: beyond

- id: py-imported-function-called-table
  lang: python
  code: |
    from sqlalchemy import table
    table("dbo.a")
  tables: []
  tier: beyond

- id: py-older-and-held-sessions
  lang: python
  code: |
    from company import ctx
    from pyspark.sql import HiveContext
    HiveContext(sc).table("silver.a")
    ctx.session.table("silver.b")
  tables: [silver.a, silver.b]
  tier: beyond

- id: py-feature-store
  lang: python
  code: |
    from databricks.feature_engineering import FeatureEngineeringClient, FeatureLookup
    client = FeatureEngineeringClient()
    client.read_table(name="main.ml.a")
    FeatureLookup(table_name="main.ml.b", lookup_key="id")
  tables: [main.ml.a, main.ml.b]
  tier: beyond

- id: py-library-reader
  lang: python
  code: |
    from company.io import load_config, log_run, read_table
    load_config(spark, f"{env}.yaml")
    log_run(spark, "gold.sales")
    read_table(spark, "silver.a")
  tables: [silver.a]
  tier: beyond

- id: py-library-reader-at-run-time
  lang: python
  code: |
    from company.io import read_table
    read_table(spark, f"{dbutils.widgets.get('layer')}.a")
  error: runtime-name
  tier: beyond

- id: py-other-notebook
  lang: python
  code: |
    dbutils.notebook.run("./prepare", 600)
  error: runtime-name
  tier: beyond

- id: group-by-window
  lang: sql
  code: |
    SELECT window.start, site, count(*) FROM silver.a GROUP BY window(at, '1 hour'), site
  tables: [silver.a]
  tier: beyond

- id: keywords-as-columns
  lang: sql
  code: |
    SELECT partition, offset, values, a AS select FROM bronze.a
    WHERE offset > 0 AND lock = 1 GROUP BY offset, window ORDER BY offset LIMIT 5 OFFSET 1
  tables: [bronze.a]
  tier: beyond

- id: py-reader-by-getattr
  lang: python
  code: |
    getattr(spark, "readStream" if streams else "read").table("silver.a")
    getattr(spark, mode).table("silver.b")
  tables: [silver.a, silver.b]
  tier: beyond

- id: py-session-from-globals-or-builder
  lang: python
  code: |
    from databricks.connect import DatabricksSession
    globals().get("spark").table("silver.a")
    DatabricksSession.builder.serverless().create().table("silver.b")
  tables: [silver.a, silver.b]
  tier: beyond

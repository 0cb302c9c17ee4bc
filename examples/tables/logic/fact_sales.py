# ruff: noqa: F821
LAYER = "silver"

customers = spark.table("gold.dim_customer").where("__END_AT IS NULL")
orders = spark.table(f"{LAYER}.orders")
result = orders.join(customers, "customer_id").select("order_id", "region", "amount")

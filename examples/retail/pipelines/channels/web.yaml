use_blueprint: sales_channel
parameters:
  channel: web
  creates_table: true

use_blueprint: sales_channel
parameters:
  channel: store

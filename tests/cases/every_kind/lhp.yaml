name: every_kind
event_log: {catalog: "${catalog}", schema: meta, name_prefix: log_}
operational_metadata:
  columns:
    _loaded_at: {expression: "F.current_timestamp()", applies_to: [view]}
    _origin: {expression: "F.lit('${pipeline_name}/${catalog}')", applies_to: [view]}
    _hash: {expression: "F.xxhash64(*[F.col(c) for c in df.columns])", applies_to: [view]}

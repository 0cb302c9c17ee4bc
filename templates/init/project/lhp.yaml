name: starter

# Columns that flowgroups can add by name.
operational_metadata:
  columns:
    _loaded_at:
      expression: F.current_timestamp()
      applies_to: [view]

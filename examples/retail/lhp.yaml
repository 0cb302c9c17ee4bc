name: retail
description: Orders, customers and products, from landed files to revenue.

# Columns that flowgroups and presets can add by name.
operational_metadata:
  columns:
    _source_file:
      expression: F.col("_metadata.file_name")
      description: The file that the row came from.
      applies_to: [view]
    _loaded_at:
      expression: F.current_timestamp()
      description: When the row was loaded.
      applies_to: [view]

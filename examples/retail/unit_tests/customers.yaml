unit_tests:
  - name: a_late_move_falls_into_place
    target: ${catalog}.${silver}.customers
    given:
      - input: v_customer_changes
        schema: _source_file STRING, _loaded_at TIMESTAMP
        rows: |
          customer_id,country_code,changed_on,operation
          1,NO,2026-01-01,insert
          1,DK,2026-03-01,update
          1,SE,2026-02-01,update
    expect:
      rows: |
        country_code,__START_AT,__END_AT
        NO,2026-01-01,2026-02-01
        SE,2026-02-01,2026-03-01
        DK,2026-03-01,

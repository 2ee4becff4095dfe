warehouse:
  target: local
  outputs:
    local:
      type: duckdb
      path: warehouse.duckdb
      threads: 4
      plugins:
        - module: rowkey.dbt
          config:
            url: keys.db
            sequences: {next_customer: customers}

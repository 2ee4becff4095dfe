models:
  - name: customers
    columns:
      - {name: id, data_tests: [unique]}
      - {name: natural_key, data_tests: [unique]}
  - name: sales
    columns:
      - {name: id, data_tests: [unique]}

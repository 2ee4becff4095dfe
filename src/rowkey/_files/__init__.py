"""Add a key column to a CSV or Parquet file of any size."""

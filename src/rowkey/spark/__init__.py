"""Key columns for Spark DataFrames. rowkey and pyarrow must be installed on the executors."""

from rowkey._runtime.extras import needs_extra

with needs_extra("spark"):
    from rowkey.spark._deriving import derive, with_derived
    from rowkey.spark._keying import with_keys

__all__ = ["derive", "with_derived", "with_keys"]

"""The way from a model's column to its keys, for every ORM.

A field or key column declares a `KeySource`. A generated one is used as it is. A `Counted` one
depends on the database that the row is going to, so the adapter describes the column on that
connection (`column.Column`), and `binding.Bindings` gives the source for it there.
For an allocated key that is `allocated.ColumnKeys`, which draws from the column's own sequence or
from a counter. `assigning.assign` then fills in the rows.

`history` carries a column's highest key through migrations, and `storage` turns ids into what the
driver takes, and back.
"""

"""Customers and orders"""

import sqlalchemy as sa
from alembic import op

import rowkey.sqlalchemy

revision = "0001"
down_revision = None


def upgrade():
    op.create_table(
        "customers",
        sa.Column(
            "id", rowkey.sqlalchemy.TypeIdType("customer"), autoincrement=False, nullable=False
        ),
        sa.Column("name", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "orders",
        sa.Column(
            "id",
            rowkey.sqlalchemy.IntegerKeyType(),
            rowkey.sqlalchemy.KeyIdentity(),
            autoincrement=False,
            nullable=False,
        ),
        sa.Column("item", sa.String(), nullable=False),
        sa.Column("customer_id", rowkey.sqlalchemy.TypeIdType("customer"), nullable=False),
        sa.ForeignKeyConstraint(
            ["customer_id"],
            ["customers.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_orders_customer_id", "orders", ["customer_id"])


def downgrade():
    op.drop_table("orders")
    op.drop_table("customers")

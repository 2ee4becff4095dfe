import os
import secrets
from pathlib import Path

from sqlalchemy import ForeignKey, create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from rowkey import PublicIds, TypeId
from rowkey.sqlalchemy import allocated_key, public_id, typeid_key

engine = create_engine(f"sqlite:///{Path(__file__).with_name('shop.db')}")
# A real shop keeps its secret, since the public ids change with it.
order_ids = PublicIds(os.environ.get("SHOP_SECRET") or secrets.token_urlsafe(32), "order")


class CustomerId(TypeId, prefix="customer"):
    pass


class Base(DeclarativeBase):
    pass


class Customer(Base):
    __tablename__ = "customers"
    id: Mapped[CustomerId] = typeid_key(CustomerId)
    name: Mapped[str]


class Order(Base):
    __tablename__ = "orders"
    id: Mapped[int] = allocated_key()
    public_id = public_id(order_ids)
    item: Mapped[str]
    customer_id: Mapped[CustomerId] = mapped_column(ForeignKey("customers.id"), index=True)
    customer: Mapped[Customer] = relationship()

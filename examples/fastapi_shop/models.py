from pathlib import Path

from sqlalchemy import ForeignKey, create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from rowkey import TypeId
from rowkey.sqlalchemy import allocated_key, typeid_key

engine = create_engine(f"sqlite:///{Path(__file__).with_name('shop.db')}")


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
    item: Mapped[str]
    customer_id: Mapped[CustomerId] = mapped_column(ForeignKey("customers.id"))
    customer: Mapped[Customer] = relationship()

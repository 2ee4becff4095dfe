from sqlalchemy import ForeignKey, orm

import rowkey.sqlalchemy


class Base(orm.DeclarativeBase):
    pass


class User(Base):
    __tablename__ = "users"
    id = rowkey.sqlalchemy.typeid_key("user")
    shard = rowkey.sqlalchemy.unified_key(primary_key=False, unique=True)
    file = rowkey.sqlalchemy.ulid_key(primary_key=False, unique=True)
    seen = rowkey.sqlalchemy.uuid7_key(primary_key=False, unique=True)
    comb = rowkey.sqlalchemy.comb_key(primary_key=False, unique=True)
    guid = rowkey.sqlalchemy.sqlserver_comb_key(primary_key=False, unique=True)


class Order(Base):
    __tablename__ = "orders"
    id = rowkey.sqlalchemy.allocated_key()
    user_id = orm.mapped_column(rowkey.sqlalchemy.TypeIdType("user"), ForeignKey("users.id"))

"""What type checkers make of a model. Each `type: ignore` marks a mistake that they must find."""

import json
import sys

from tests.support.processes import run

DJANGO = """
from typing import assert_type
from uuid import UUID
from django.db import models
from rowkey import PublicIds, TypeId, Ulid, UnifiedId
from rowkey import django as ours

class UserId(TypeId, prefix="user"): ...

class User(models.Model):
    id = ours.TypeIdField(prefix=UserId, primary_key=True)
    boss = ours.TypeIdField(prefix=UserId, null=True)
    team = ours.TypeIdField(prefix="team", compact=True)
    file = ours.UlidField(unique=True)
    last = ours.UlidField(null=True)
    shard = ours.UnifiedIdField()
    seen = ours.UUID7Field()
    comb = ours.CombField(null=True)
    event = ours.SnowflakeField()

class Order(models.Model):
    id = ours.AllocatedField(primary_key=True)
    public_id = ours.PublicIdField(PublicIds('s' * 16, 'order'))
    user = models.ForeignKey(User, models.CASCADE)

def read(user: User, order: Order) -> None:
    assert_type(user.id, UserId)
    assert_type(user.pk, TypeId)
    assert_type(user.boss, UserId | None)
    assert_type(user.team, TypeId)
    assert_type(user.file, Ulid)
    assert_type(user.last, Ulid | None)
    assert_type(user.shard, UnifiedId)
    assert_type(user.seen, UUID)
    assert_type(user.comb, UUID | None)
    assert_type(user.event, int)
    assert_type(order.id, int)
    assert_type(order.public_id, str | None)
    Order.objects.filter(public_id='text').values_list('public_id')
    assert_type(order.user_id, TypeId)
    User.objects.filter(id="text", file=Ulid.new(), seen=user.seen).first()
    User(id=UserId.new(), file="text")
    user.file = 5  # type: ignore[assignment]
"""
DATACLASSES = """
from typing import assert_type
from uuid import UUID
from sqlalchemy import ForeignKey, orm
from sqlalchemy.orm import Mapped, mapped_column
from rowkey import TypeId, Ulid
from rowkey.sqlalchemy import MappedAsDataclass, allocated_key, typeid_key, ulid_key, uuid7_key

class UserId(TypeId, prefix="user"): ...
class Base(MappedAsDataclass, orm.DeclarativeBase): ...

class User(Base):
    __tablename__ = "users"
    id: Mapped[UserId] = typeid_key(UserId)
    team: Mapped[TypeId] = typeid_key("team", primary_key=False)
    seen: Mapped[UUID] = uuid7_key(primary_key=False, init=False)
    name: Mapped[str]

class Order(Base):
    __tablename__ = "orders"
    id: Mapped[int] = allocated_key()
    public: Mapped[Ulid] = ulid_key(primary_key=False, unique=True)
    user_id: Mapped[UserId] = mapped_column(ForeignKey("users.id"))
    note: Mapped[str] = mapped_column(default="")

class Stock(orm.MappedAsDataclass, orm.DeclarativeBase): ...

class Note(Stock, kw_only=True):
    __tablename__ = "notes"
    id: Mapped[int] = allocated_key()
    text: Mapped[str]

order = Order((user := User("a name")).id)
assert_type(user.id, UserId)
assert_type(order.public, Ulid)
assert_type(Note(text="a note").id, int)

def mistakes() -> None:
    Order()  # type: ignore[call-arg]
    User("a name", id=UserId.new())  # type: ignore[call-arg]
"""


def test_mypy_knows_each_ids_class_and_passes_dataclass_mappings(tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/__init__.py").touch()
    (tmp_path / "shop/models.py").write_text(DJANGO)
    (tmp_path / "settings.py").write_text('INSTALLED_APPS = ["shop"]\n')
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nplugins = mypy_django_plugin.main\n"
        "[mypy.plugins.django-stubs]\ndjango_settings_module = settings\n"
    )
    (tmp_path / "rows.py").write_text(DATACLASSES)
    run(sys.executable, "-m", "mypy", "--strict", "shop", "rows.py", cwd=tmp_path)


def test_pyright_passes_dataclass_mappings_and_they_run(tmp_path):
    (tmp_path / "rows.py").write_text(DATACLASSES)
    rules = {"reportUnnecessaryTypeIgnoreComment": "error"}
    (tmp_path / "pyrightconfig.json").write_text(json.dumps(rules))
    offline = {"PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"}  # Else it asks for its newest version.
    run(sys.executable, "-m", "pyright", "--pythonpath", sys.executable, cwd=tmp_path, env=offline)
    run(sys.executable, "rows.py", cwd=tmp_path)

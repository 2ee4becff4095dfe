import tables
from alembic import context


def is_not_djangos(name, kind, parents):
    return kind != "table" or not name.startswith(("django_", "shop_"))


context.configure(
    context.config.attributes["connection"],
    target_metadata=tables.Base.metadata,
    include_name=is_not_djangos,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()

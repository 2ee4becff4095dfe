site_name: rowkey
site_description: Database primary keys for Python
theme:
  name: readthedocs
  highlightjs: false
strict: true
validation:
  omitted_files: warn
  anchors: warn
nav:
  - Start: index.md
  - Guide:
      - Choosing a key: choosing.md
      - Ids: ids.md
      - Integer keys: allocator.md
      - Running an allocator: operations.md
      - SQLAlchemy and Alembic: sqlalchemy.md
      - Django: django.md
      - Pydantic and FastAPI: pydantic.md
      - Columns, frames and files: columns.md
      - Testing your code: testing.md
  - Reference:
      - API: api.md
      - Command line: commands.md
      - Formats: formats.md
      - Measurements: measurements.md
  - Design:
      - Guarantees: guarantees.md
      - Architecture: architecture.md

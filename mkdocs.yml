site_name: rowkey
site_description: Database primary keys for Python
theme:
  name: readthedocs
  highlightjs: false
strict: true
validation:
  omitted_files: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            filters: ["!^_"]
            heading_level: 3
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            show_bases: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
nav:
  - Start: index.md
  - Guide:
      - Choosing a key: choosing.md
      - Auditing a database: audit.md
      - Ids: ids.md
      - Public ids: public.md
      - Integer keys: allocator.md
      - Running an allocator: operations.md
      - Allocated keys in a model: models.md
      - Id columns: storage.md
      - SQLAlchemy and Alembic: sqlalchemy.md
      - Django: django.md
      - Pydantic and FastAPI: pydantic.md
      - Ids in PostgreSQL: sql.md
      - Other packages: packages.md
      - Columns and frames: columns.md
      - Keys for files: files.md
      - Testing your code: testing.md
  - Reference:
      - API: api.md
      - Command line: commands.md
      - Formats: formats.md
      - Measurements: measurements.md
  - Design:
      - Guarantees: guarantees.md
      - Architecture: architecture.md

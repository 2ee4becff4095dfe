"""Tell the packages around SQLAlchemy what they cannot learn from our types' stock ones.

Each module here is loaded only when its package is.
"""

from rowkey._runtime.extras import adapt_when_imported

adapt_when_imported(__name__, marshmallow="marshmallow_sqlalchemy", sqladmin="sqladmin.models")

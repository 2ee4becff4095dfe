import uuid

import pyarrow as pa


def array_of(values, arrow_type=None):
    """As `pa.array`, whose older versions take no UUID objects."""
    if any(isinstance(value, uuid.UUID) for value in values):
        return pa.array([value and value.bytes for value in values], pa.uuid())
    return pa.array(values, arrow_type)

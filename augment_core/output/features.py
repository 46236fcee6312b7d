"""Arrow's types as a dataset card declares them."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

_DTYPES = {"double": "float64", "float": "float32", "halffloat": "float16", "date32[day]": "date32"}


def features_of(
    schema: pa.Schema, class_labels: Mapping[str, Sequence[str]], *, from_json: bool
) -> list[dict[str, Any]]:
    return [
        {"name": field.name, **_feature(field.type, class_labels.get(field.name, ()), from_json)}
        for field in schema
    ]


def _feature(kind: pa.DataType, class_names: Sequence[str], from_json: bool) -> dict[str, Any]:
    if pa.types.is_struct(kind):
        return {"struct": features_of(pa.schema(kind), {}, from_json=from_json)}
    if pa.types.is_list(kind):
        inner = _feature(kind.value_type, class_names, from_json)
        return {"list": inner.get("dtype") or inner.get("struct") or inner}
    if class_names:
        names = {str(number): name for number, name in enumerate(class_names)}
        return {"dtype": {"class_label": {"names": names}}}
    # `datasets` parses dates and decimals from JSON's strings, but these it must take as text.
    if from_json and (pa.types.is_time(kind) or pa.types.is_duration(kind)):
        return {"dtype": "string"}
    if isinstance(kind, pa.BaseExtensionType):  # a UUID, which `datasets` has no type for
        return {"dtype": "string" if from_json else "binary"}
    return {"dtype": _DTYPES.get(str(kind), str(kind))}

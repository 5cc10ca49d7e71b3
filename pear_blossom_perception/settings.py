"""The base of all settings. Each is declared once, with its type, bounds and description."""

import difflib
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from .errors import InputError, describe

_Self = TypeVar("_Self", bound="Settings")


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    @classmethod
    def limits(cls, name: str) -> str:
        """What a setting may be, in words."""
        schema = cls.model_json_schema()["properties"][name]
        signs = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
        bounds = [f"{sign} {schema[key]:g}" for key, sign in signs.items() if key in schema]
        return ", ".join(map(str, schema.get("enum") or [schema["type"], *bounds]))

    @classmethod
    def parse(cls: type[_Self], values: Mapping[str, Any]) -> _Self:
        """Checks what a user wrote. An integer serves where a float is declared."""
        for name in sorted(values.keys() - cls.model_fields.keys()):
            nearest = difflib.get_close_matches(name, cls.model_fields, 1, 0)[0]
            raise InputError(f"unknown parameter '{name}'; the nearest name is '{nearest}'")
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(f"bad parameter: {describe(error)}") from None

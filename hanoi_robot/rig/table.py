"""What every table of a rig file has in common, and the kinds of number in them."""

from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic_core import InitErrorDetails, core_schema

Length = Annotated[float, Field(gt=0, le=2000)]
LengthOrZero = Annotated[float, Field(ge=0, le=2000)]
Coordinate = Annotated[float, Field(ge=-2000, le=2000)]
Angle = Annotated[float, Field(ge=-360, le=360)]
Mass = Annotated[float, Field(gt=0, le=10_000)]


class Table(BaseModel):
    """A frozen TOML table that refuses unknown keys, wrong types, NaN and infinity."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", strict=True, allow_inf_nan=False, defer_build=True
    )

    @field_validator(
        "kind", "backend", "board", "lift", "output", mode="before", check_fields=False
    )
    @classmethod
    def _choice_in_any_case(cls, value: object) -> object:
        """Lower the case of a key that picks one of several words, so that `Jaws` is `jaws`."""
        return value.lower() if isinstance(value, str) else value

    def but(self, **changes: Any) -> Self:
        """Return a copy with some values changed. They are not validated."""
        return self.model_copy(update=changes)


class Kinds:
    """Annotates a table whose `kind` key chooses its class. Without the key it is the first."""

    def __init__(self, *tables: type[Table]) -> None:
        self._tables = {get_args(t.model_fields["kind"].annotation)[0]: t for t in tables}

    def choose(self, values: Any) -> type[Table]:
        """Return the class for a table's values, or raise ValidationError for an unknown kind."""
        if not isinstance(values, dict) or "kind" not in values:
            return next(iter(self._tables.values()))
        if table := self._tables.get(str(values["kind"]).lower()):
            return table
        expected = {"expected": " or ".join(map(repr, self._tables))}
        slip = InitErrorDetails(
            type="literal_error", loc=("kind",), input=values["kind"], ctx=expected
        )
        raise ValidationError.from_exception_data("kind", [slip])

    def __get_pydantic_core_schema__(self, *_: object) -> core_schema.CoreSchema:
        """Have pydantic validate a table with the class that its `kind` chooses."""
        return core_schema.no_info_plain_validator_function(
            lambda values: self.choose(values).model_validate(values)
        )

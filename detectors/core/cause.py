"""What lies behind a flag. Flags of one route and one detector that share a cause are one problem."""

from pydantic import BaseModel, ConfigDict


class Cause(BaseModel):
    model_config = ConfigDict(frozen=True)

    title: str
    """The problem in one plain sentence, true of every flag that shares this cause."""
    kind: str = ""
    """A code: the kind of cue, or the flag's reason."""
    field: str | None = None
    """The label, key or tag of the request's field that is to blame, or that holds the passage."""
    passage: str | None = None
    """The words that are to blame, as they stand in this one exchange."""
    whole_field: bool = False
    """Whether the passage is most of its field, so that to leave the field out loses little else."""
    by_wording: bool = False
    """Whether it takes the passage to tell this cause from others of its kind and field."""
    topic: str | None = None
    """The reader's general name for the passage, such as "a broker's recommendation"."""

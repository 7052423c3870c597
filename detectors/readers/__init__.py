"""Who reads prose when rules cannot: local models first, then a judge if there is one."""

from dataclasses import dataclass, field

from saidwhy.detectors.readers.judge import Judge
from saidwhy.detectors.reading.local import LocalModels, shared_models


@dataclass(frozen=True)
class Readers:
    local: LocalModels = field(default_factory=shared_models)
    judge: Judge | None = None

    @property
    def versions(self) -> dict[str, str]:
        """Recorded with each audit, since rates from different readers cannot be compared."""
        return self.local.versions | ({"judge": self.judge.version} if self.judge else {})

"""The note that a recording carries when its labels started as a model's predictions."""


class FromPredictions(str):
    """It names the file of labels.

    >>> FromPredictions.of("a.eaf").file
    'a.eaf'
    """

    __slots__ = ()
    OPENING = "labels that started as a model's predictions come from "

    @classmethod
    def of(cls, file: object) -> "FromPredictions":
        return cls(f"{cls.OPENING}{file}")

    @property
    def file(self) -> str:
        return self.removeprefix(self.OPENING)

"""The kinds of core, and how a launch's blocks are made of them."""

from enum import Enum


class CoreKind(Enum):
    VECTOR = "vector"
    CUBE = "cube"


class BlockKind(Enum):
    """The cores that run one block of a launch."""

    VECTOR = 1, 0
    MIXED = 2, 1

    def __init__(self, vector_cores: int, cube_cores: int) -> None:
        self.cores = {CoreKind.VECTOR: vector_cores, CoreKind.CUBE: cube_cores}

    @classmethod
    def of(cls, *, mixed: bool) -> "BlockKind":
        return cls.MIXED if mixed else cls.VECTOR

    def vector_cores(self, block_dim: int) -> int:
        """How many vector cores so many blocks take."""
        return block_dim * self.cores[CoreKind.VECTOR]

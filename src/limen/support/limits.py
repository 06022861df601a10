"""The stated limits of size and nesting. Input past one is refused before it costs much."""

from limen.support.errors import LimitError

FILE_BYTES = 1 << 30  # a specification or a network; tables that stream have no limit
PROPERTY_CASES = 50_000  # in which a property holds or fails, with its logic multiplied out
PROPERTY_BYTES = 1 << 25  # a VNN-LIB file: room for a box around a picture of 224 by 224 by 3
SIGNALS = 10_000_000
PORTS = 1_000_000  # inputs and outputs that a header may claim
NESTING = 10_000
RECURSION = 100  # the nesting that is promised where another library's parser recurses
DIGITS = 1_000
DELAY = 1_000_000
COORDINATE = 1e100  # so that products of coordinates stay finite
TABULATED_BITS = 24
MINTERMS = 1 << 16  # in a list such as Σm(1,2)
VOCABULARY = 20_000  # different words that a transcriber reads, or writes
LEARNED_TICKS = 15_000  # in one example: ten minutes of sound
LEARNED_WORDS = 1_000  # in one example
BATCH_CELLS = 1 << 27  # a transcriber's examples in a batch, times their ticks, times its signals
CELLS = 1 << 29  # of a truth table or a state table
SPARSE_COLUMNS = 50_000  # of a libsvm or ARFF file, where a short text can claim many
ARFF_CELLS = 50_000_000
LABEL_CHARACTERS = 1_000
WINDOW_CONNECTIONS = 8_000_000  # in the convolutions and poolings of an imported model


def require(amount: int, limit: int, what: str, line: int | None = None) -> None:
    """Refuse an amount that is past its limit."""
    if amount > limit:
        raise LimitError(f"too many {what}: {amount:,}, where the limit is {limit:,}", line)


def too_deep(limit: int, line: int | None = None) -> LimitError:
    return LimitError(f"nested more than {limit:,} deep, which is the limit", line)

"""Where a translation is cut off. Both searches use it, and the one in torch may import only torch and numpy."""


def length_cap(source_tokens: int) -> int:
    """Depends on the sentence alone. Rounded up, since a batch of CTranslate2's must share one cap."""
    return 2 * (source_tokens + -source_tokens % 8) + 10

"""What either language's reader finds in a sentence, before names and stretches are settled."""

import msgspec


class Report(msgspec.Struct, gc=False):
    """A holder and its operator. Offsets count in the text."""

    sentence: int
    """Its number in the batch."""
    start: int
    end: int
    operator_start: int
    operator_end: int
    follows_content: bool
    """What comes before it in the sentence is the holder's, as in "It is bad, Wu said"."""
    nested: bool
    """It stands within the words of the holder before it."""
    joined: bool = False
    """It follows "and", so it stands beside the holder before it, and ends that one's words."""
    role: str = ""
    """What introduces a Chinese name, such as 中研院研究员."""
    doubtful: bool = False
    """The tagger is unsure of it, so it is shown, but no opinion is counted under it."""
